package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/secret"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// refuseMisplacedURL refuses a database's address anywhere but in its own setting, and does not quote it. As a model's
// name, a question or a path, its password would be sent to a provider, stored with the run or made a folder's name.
func (a *app) refuseMisplacedURL(args []string) error {
	refuse := func(place string) error {
		return usererr.New("%s holds a database's URL or password, which does not belong there: "+
			"set DATABASE_URL, in the environment or in .env (--database takes a URL too)", place)
	}
	for i, arg := range args {
		place := fmt.Sprint("argument ", i+1)
		if name, value, joined := strings.Cut(arg, "="); joined && isFlagName(name) {
			place, arg = name, value
		} else if i > 0 && isFlagName(args[i-1]) {
			place = args[i-1]
		}
		// A command line may well open with an assignment.
		if place != "--database" && place != "--command" && secret.IsDatabaseAddress(arg) {
			return refuse(place)
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(a.settings.Flags)) {
		if secret.IsDatabaseAddress(a.settings.Flags[flag]) {
			return refuse(a.settings.FlagOrigin(flag))
		}
	}
	for _, variant := range a.settings.Variants {
		texts := slices.Clone(variant.Rules)
		for _, role := range append(slices.Collect(maps.Values(variant.Roles)), variant.Role) {
			texts = append(texts, role.Model, role.Provider, role.Prompt)
		}
		if slices.ContainsFunc(append(texts, variant.Design), secret.IsDatabaseAddress) {
			return refuse(variant.Place)
		}
	}
	for _, name := range []string{"LLM_MODEL", "OPENAI_MODEL", "LLM_PROVIDER", "REPORTS_DIRECTORY"} {
		if secret.IsDatabaseAddress(a.settings.Get(name)) {
			return refuse(a.settings.Origin(name))
		}
	}
	return nil
}

func isFlagName(arg string) bool {
	return strings.HasPrefix(arg, "-") && arg != "--" && strings.Trim(arg, "-abcdefghijklmnopqrstuvwxyz") == ""
}
