package ipc

import (
	"encoding/base64"
	"io"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc/digestmd5"
)

// serverID is the server's name in SASL, and so its realm.
const serverID = "default"

// Token is what a client authenticates with.
type Token struct{ Identifier, Password []byte }

// Authenticator decides whom a [Conn] admits.
type Authenticator interface {
	// Password returns the password that belongs to an identifier, whether or not there is such a token.
	Password(identifier []byte) []byte
	// Unknown returns the refusal of a client that has no token, or a wrong password.
	Unknown() error
	// Admit is given a token whose password the client has proved to know, and may still refuse it.
	// It returns where the connection is to keep an encrypted frame until that is verified.
	Admit(token Token, encrypted bool) (newBuffer func() Buffer, err error)
}

// Authenticate reads the start of the connection. It returns the errors of a as they are.
func (c *Conn) Authenticate(a Authenticator) error {
	if err := c.readWithin(AuthenticationTimeout); err != nil {
		return err
	}
	if err := c.readPreamble(a); err != nil {
		return err
	}
	response, err := c.challenge(a)
	if err != nil {
		return err
	}
	identifier, err := base64.StdEncoding.DecodeString(response.Username)
	if err != nil {
		return a.Unknown()
	}
	token := Token{Identifier: identifier, Password: a.Password(identifier)}
	password := base64.StdEncoding.EncodeToString(token.Password)
	if !response.Verify(password) {
		return a.Unknown()
	}
	encrypted := response.QOP == digestmd5.AuthConf
	newBuffer, err := a.Admit(token, encrypted)
	if err != nil {
		return err
	}
	if err := c.write(saslFrame(SASLMessage{State: SASLSuccess, Token: response.Confirmation(password)})); err != nil {
		return err
	}
	if encrypted {
		toServer, toClient := response.Ciphers(password)
		c.decrypter = &decrypter{source: c.received, cipher: toServer, newBuffer: newBuffer}
		c.encrypter = toClient
	}
	return nil
}

func (c *Conn) readPreamble(a Authenticator) error {
	var preamble [len(Magic) + 3]byte
	if _, err := io.ReadFull(c.received, preamble[:]); err != nil {
		return err
	}
	magic, version, authentication := string(preamble[:4]), preamble[4], preamble[6]
	switch {
	case magic != Magic || version != Version:
		return malformed("the connection's start", "it is not version 9 of Hadoop's IPC")
	case authentication != WithSASL:
		return a.Unknown()
	}
	return nil
}

// challenge offers the ways to authenticate, and returns the client's unverified answer.
func (c *Conn) challenge(a Authenticator) (digestmd5.Response, error) {
	if _, err := c.readSASL(SASLNegotiate); err != nil {
		return digestmd5.Response{}, err
	}
	challenge := digestmd5.NewChallenge(serverID)
	// SIMPLE is offered only to be refused. A client whose tokens are all for
	// other servers would otherwise find no way, and retry without saying why.
	offers := []SASLAuth{{Method: "TOKEN", Mechanism: "DIGEST-MD5", ServerID: serverID, Challenge: challenge.Bytes()}, {Method: "SIMPLE"}}
	if err := c.write(saslFrame(SASLMessage{State: SASLNegotiate, Auths: offers})); err != nil {
		return digestmd5.Response{}, err
	}
	choice, err := c.readSASL(SASLInitiate)
	if err != nil {
		return digestmd5.Response{}, err
	}
	if len(choice.Auths) != 1 || choice.Auths[0].Method != "TOKEN" {
		return digestmd5.Response{}, a.Unknown()
	}
	response, err := challenge.ParseResponse(choice.Token)
	if err != nil {
		return digestmd5.Response{}, malformed("the answer to the challenge", err)
	}
	return response, nil
}

func (c *Conn) readSASL(want SASLState) (message SASLMessage, err error) {
	f, header, err := openFrame(c.received, MaxHeaderBytes)
	if err != nil {
		return message, err
	}
	if header.CallID != SASLCallID {
		return message, malformed("the authentication", "a call came before its end")
	}
	if err := f.decode(&message); err != nil {
		return message, err
	}
	if message.State != want {
		return message, malformed("the authentication", "its steps are out of order")
	}
	return message, f.skip()
}

func saslFrame(message SASLMessage) []byte {
	return Frame(responseHeader(RequestHeader{CallID: SASLCallID}, StatusSuccess), message)
}
