//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of times in /proc.
const tick = 10 * time.Millisecond

// A process has used CPU time itself, and through children that it has waited for.
type process struct {
	id, parent  int
	own, reaped time.Duration
}

// parseStat reads a /proc/PID/stat, whose second field is a name in brackets that may hold anything.
func parseStat(line string) (p process, ok bool) {
	id, _, _ := strings.Cut(line, " ")
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(fields) < 15 {
		return p, false
	}
	var numbers [6]int
	for i, text := range [...]string{id, fields[1], fields[11], fields[12], fields[13], fields[14]} {
		n, err := strconv.Atoi(text)
		if err != nil {
			return p, false
		}
		numbers[i] = n
	}
	return process{
		numbers[0], numbers[1], time.Duration(numbers[2]+numbers[3]) * tick, time.Duration(numbers[4]+numbers[5]) * tick,
	}, true
}

// usedBelow adds up the CPU time of all that descend from a process, living or dead.
func usedBelow(all []process, root int) (used time.Duration) {
	for _, p := range all {
		if p.id == root {
			used += p.reaped
		} else if p.parent == root {
			used += p.own + usedBelow(all, p.id)
		}
	}
	return used
}

// cpuTimes is the time so far of the mock, and of everything else that the driver has started.
type cpuTimes struct{ rest, mock time.Duration }

// readCPU reads until two readings agree: a process that ends during one may be counted twice or not at all.
func readCPU(mock int) (times cpuTimes) {
	for range 20 {
		var all []process
		var now cpuTimes
		names, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
		for _, name := range names {
			line, _ := os.ReadFile(name) // it may have ended since
			if p, ok := parseStat(string(line)); ok && p.id == mock {
				now.mock = p.own
			} else if ok {
				all = append(all, p)
			}
		}
		if now.rest = usedBelow(all, os.Getpid()); now == times {
			break
		}
		times = now
		time.Sleep(tick)
	}
	return times
}
