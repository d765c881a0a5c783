package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// stallTimeout is how long a web server may send nothing.
const stallTimeout = time.Minute

// httpClient leaves a .tar.gz as it is, whatever encoding its server declares.
var httpClient = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true}}

// open returns the content of r. That of a local file is an [*os.File].
func open(r api.LocalResource) (io.ReadCloser, error) {
	address, err := url.Parse(r.URL)
	switch {
	case err != nil:
		return nil, errors.New("its address is not a URL")
	case address.Scheme == "file":
		return openFile(address.Path, r.Timestamp)
	}
	source, err := download(r.URL, r.Timestamp)
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if err != nil {
		// Diagnostics are for all users, and an address may hold a password or a signature.
		return nil, fmt.Errorf("fetching %s://%s%s: %w", address.Scheme, address.Host, address.Path, err)
	}
	return source, nil
}

func openFile(path string, timestamp int64) (io.ReadCloser, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO would wait for a writer
	if err != nil {
		return nil, fmt.Errorf("%w; the file must be on every node, and readable by the user that containers run as", err)
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a plain file; name one, or pack a directory into an archive", path)
	case timestamp != 0 && info.ModTime().UnixMilli() != timestamp:
		err = timestampMismatch(info.ModTime(), timestamp)
	default:
		return f, nil
	}
	return nil, errors.Join(err, f.Close())
}

func timestampMismatch(modified time.Time, timestamp int64) error {
	return fmt.Errorf("it was modified at %d and the submission says %d; give its present timestamp, or 0 for any",
		modified.UnixMilli(), timestamp)
}

// watchedBody is a download that is aborted when it stalls.
type watchedBody struct {
	io.ReadCloser
	stall *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallTimeout)
	defer b.stall.Stop()
	return b.ReadCloser.Read(p)
}

func download(address string, timestamp int64) (io.ReadCloser, error) {
	ctx, abort := context.WithCancelCause(context.Background())
	stall := time.AfterFunc(stallTimeout, func() {
		abort(fmt.Errorf("the server sent nothing for %s", api.FormatDuration(stallTimeout)))
	})
	defer stall.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, err
	}
	modified, parseErr := http.ParseTime(resp.Header.Get("Last-Modified"))
	switch {
	case resp.StatusCode != http.StatusOK:
		err = fmt.Errorf("the server answers %s", resp.Status)
	case timestamp != 0 && parseErr != nil:
		err = errors.New("the server does not say when it was modified; give the timestamp 0")
	case timestamp != 0 && modified.Unix() != timestamp/1000:
		err = timestampMismatch(modified, timestamp)
	default:
		return watchedBody{resp.Body, stall}, nil
	}
	return nil, errors.Join(err, resp.Body.Close())
}
