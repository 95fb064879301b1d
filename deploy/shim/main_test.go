//go:build linux

package main

import (
	"syscall"
	"testing"
)

func TestAServiceTakesNoMoreRightsThanItsSettingsFileCallsFor(t *testing.T) {
	const owner, group = 1000, 2000
	for mode, want := range map[uint32][2]uint32{
		0o644: {serviceID, serviceID},
		0o640: {serviceID, group},
		0o600: {owner, group},
	} {
		if uid, gid := readerOf(syscall.Stat_t{Mode: mode, Uid: owner, Gid: group}); [2]uint32{uid, gid} != want {
			t.Errorf("mode %o: runs as %d:%d, want %v", mode, uid, gid, want)
		}
	}
}
