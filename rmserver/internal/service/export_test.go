package service

var LongRead = (*Service).longRead
