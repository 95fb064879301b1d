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
	run.Prompts = map[string]string{}
	for _, choice := range f.Prompt {
		name, path, ok := strings.Cut(choice, "=")
		if !ok || prompts[name] == nil {
			return usererr.New("--prompt %s: give ROLE=FILE for one of this run's roles (%s)", choice,
				strings.Join(slices.Sorted(maps.Keys(prompts)), ", "))
		}
		if run.Prompts[name] != "" {
			return usererr.New("--prompt gives %s two prompts, and a run has one for each role: "+
				"make a run with each, then `masbench compare` them", name)
		}
		text, err := sheet.ReadText(path, largestPrompt)
		if err != nil {
			return fmt.Errorf("--prompt: %w", err)
		}
		if run.Prompts[name] = strings.TrimSpace(text); run.Prompts[name] == "" {
			return usererr.New("--prompt: %s is empty", path)
		}
	}
	run.PromptHashes = promptHashes(run, roles)
	return nil
}

func promptHashes(run *pb.Run, roles []*agent.Role) map[string]string {
	hashes := map[string]string{}
	for name, prompt := range promptsOf(roles) {
		sum := sha256.Sum256([]byte(prompt.In(run)))
		hashes[name] = hex.EncodeToString(sum[:])
	}
	return hashes
}
