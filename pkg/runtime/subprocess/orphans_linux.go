package subprocess

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// executable stays this very program, even if its file is replaced during a run.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes this process the parent of any descendant whose own has ended, such as a daemon.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func children() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	self := strconv.Itoa(os.Getpid())
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the name, which is in brackets and may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 1 && fields[1] == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
