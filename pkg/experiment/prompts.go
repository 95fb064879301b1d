package experiment

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const largestPrompt = 64 << 10

func promptsOf(roles []*agent.Role) map[string]*agent.Prompt {
	prompts := map[string]*agent.Prompt{}
	for _, role := range roles {
		for _, prompt := range role.Prompts {
			prompts[prompt.Name] = prompt
		}
	}
	return prompts
}

func checkPromptNames(files map[string]string, roles []*agent.Role) error {
	prompts := promptsOf(roles)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if prompts[name] == nil {
			return usererr.New("--prompt %s=%s: give ROLE=FILE for one of this run's roles (%s)",
				name, files[name], strings.Join(slices.Sorted(maps.Keys(prompts)), ", "))
		}
	}
	return nil
}

// setPrompts reads the prompts that a variant or its run replaces, and records the hash of every prompt in use.
func setPrompts(variant *pb.Variant, design *agent.Design, v Variant, shared map[string]string) error {
	prompts, own := promptsOf(design.Roles), map[string]string{}
	names := slices.Sorted(maps.Keys(prompts))
	switch {
	case v.Prompt == "":
	case len(prompts) == 0:
		return faultOf(v, "%s has no prompt to replace", design.Name)
	case len(design.Roles) > 1:
		return faultOf(v, "%s has a prompt for each role: put prompt under roles, for one of %s",
			design.Name, strings.Join(names, ", "))
	default:
		own[design.Roles[0].Prompts[0].Name] = v.Prompt
	}
	for _, name := range slices.Sorted(maps.Keys(v.Roles)) {
		if file := v.Roles[name].Prompt; file != "" && prompts[name] != nil {
			own[name] = file
		} else if file != "" && slices.Contains(variant.GetRoles(), name) {
			return faultOf(v, "%s has no prompt to replace", name)
		}
	}
	variant.Prompts, variant.PromptFiles = map[string]string{}, map[string]string{}
	for _, name := range names {
		path := cmp.Or(own[name], shared[name])
		if path == "" {
			continue
		}
		text, err := sheet.ReadText(path, largestPrompt)
		if text = strings.TrimSpace(text); err == nil && text == "" {
			err = usererr.New("%s is empty", path)
		}
		if err != nil && own[name] != "" {
			return faultOf(v, "prompt: %w", err)
		} else if err != nil {
			return fmt.Errorf("--prompt: %w", err)
		}
		variant.Prompts[name], variant.PromptFiles[name] = text, filepath.Base(path)
	}
	variant.PromptHashes = promptHashes(variant, prompts)
	return nil
}

// promptHashes returns the hash of each of the prompts, as a variant has it.
func promptHashes(variant *pb.Variant, prompts map[string]*agent.Prompt) map[string]string {
	hashes := map[string]string{}
	for name, prompt := range prompts {
		hashes[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(prompt.In(variant))))
	}
	return hashes
}
