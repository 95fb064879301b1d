package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const largestPrompt = 64 << 10

type promptFlag struct {
	Prompt []string `placeholder:"ROLE=FILE" help:"Replace a role's prompt. 'masbench init --prompts DIR' writes the built-in ones."`
}

func promptsOf(roles []*agent.Role) map[string]*agent.Prompt {
	prompts := map[string]*agent.Prompt{}
	for _, role := range roles {
		for _, prompt := range role.Prompts {
			prompts[prompt.Name] = prompt
		}
	}
	return prompts
}

// record puts the replaced prompts in a run, and the hash of every prompt that its roles use.
func (f promptFlag) record(run *pb.Run, roles []*agent.Role) error {
	prompts := promptsOf(roles)
	replaced := map[string]string{}
	for _, choice := range f.Prompt {
		name, path, ok := strings.Cut(choice, "=")
		if !ok || prompts[name] == nil {
			return usererr.New("--prompt %s: give ROLE=FILE for one of this run's roles (%s)", choice,
				strings.Join(slices.Sorted(maps.Keys(prompts)), ", "))
		}
		if replaced[name] != "" {
			return usererr.New("--prompt gives %s two prompts, and a run has one for each role: "+
				"make a run with each, then `masbench compare` them", name)
		}
		text, err := sheet.ReadText(path, largestPrompt)
		if err != nil {
			return fmt.Errorf("--prompt: %w", err)
		}
		if replaced[name] = strings.TrimSpace(text); replaced[name] == "" {
			return usererr.New("--prompt: %s is empty", path)
		}
	}
	for _, variant := range run.GetVariants() {
		variant.Prompts = maps.Clone(replaced)
		maps.DeleteFunc(variant.Prompts, func(name, _ string) bool { return promptsIn(variant)[name] == nil })
		variant.PromptHashes = promptHashes(variant)
	}
	return nil
}

func promptsIn(variant *pb.Variant) map[string]*agent.Prompt {
	return promptsOf(slices.DeleteFunc(allRoles(), func(role *agent.Role) bool {
		return !slices.Contains(variant.GetRoles(), role.Name)
	}))
}

func promptHashes(variant *pb.Variant) map[string]string {
	hashes := map[string]string{}
	for name, prompt := range promptsIn(variant) {
		sum := sha256.Sum256([]byte(prompt.In(variant)))
		hashes[name] = hex.EncodeToString(sum[:])
	}
	return hashes
}
