// SPDX-License-Identifier: GPL-2.0-only
// Asks as the other toolkits do in real_test.sh, and writes what it heard.
package main

import (
	"fmt"
	"os"

	"github.com/AlecAivazis/survey/v2"
)

func main() {
	var name, password, framework string
	var docs, wipe bool

	survey.AskOne(&survey.Input{Message: "Project name", Default: "my-app"}, &name)
	survey.AskOne(&survey.Confirm{Message: "Install docs?", Default: true}, &docs)
	survey.AskOne(&survey.Confirm{Message: "Wipe?"}, &wipe)
	survey.AskOne(&survey.Password{Message: "Password"}, &password)
	survey.AskOne(&survey.Select{Message: "Pick a framework", Options: os.Args[1:]}, &framework)
	os.WriteFile("got", []byte(fmt.Sprintln(name, docs, wipe, password, framework)), 0o644)
}
