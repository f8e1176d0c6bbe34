// Command notesctl is a client for the notes HTTP API.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

var errUsage = errors.New("usage: notesctl [--server URL] (put ID < FILE | get ID | search WORD...)")

func main() {
	server := pflag.StringP("server", "s", "http://127.0.0.1:8080", "address of the notes server")
	pflag.Parse()

	// The token is not a flag, since other users can read a process's arguments.
	err := run(client{server: *server, token: os.Getenv("NOTES_TOKEN")}, pflag.Args())
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "notesctl:", err)
	if errors.Is(err, errUsage) {
		os.Exit(2)
	}
	os.Exit(1)
}

func run(api client, args []string) error {
	switch {
	case len(args) == 2 && args[0] == "put":
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		return api.put(args[1], text)
	case len(args) == 2 && args[0] == "get":
		text, err := api.get(args[1])
		fmt.Print(text)
		return err
	case len(args) >= 2 && args[0] == "search":
		ids, err := api.search(strings.Join(args[1:], " "))
		for _, id := range ids {
			fmt.Println(id)
		}
		return err
	}
	return errUsage
}
