// SPDX-License-Identifier: GPL-2.0-only

// A TCP proxy from port 7001 to port 9000, as Go programs usually write one. io.Copy splices.
package main

import (
	"io"
	"log"
	"net"
)

func pass(to, from net.Conn, done chan<- bool) {
	io.Copy(to, from)
	to.(*net.TCPConn).CloseWrite()
	done <- true
}

func serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", "127.0.0.1:9000")
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()
	done := make(chan bool)
	go pass(server, client, done)
	go pass(client, server, done)
	<-done
	<-done
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:7001")
	for err == nil {
		var client net.Conn
		if client, err = listener.Accept(); err == nil {
			go serve(client)
		}
	}
	log.Fatal(err)
}
