package sheet

import "github.com/masbench/masbench/pkg/input/usererr"

// maxFaults is how many faults of one file are listed.
const maxFaults = 1000

// Faults collects the errors in a file, so that the user can fix them all at once. The zero value is ready to use.
type Faults struct {
	listed []error
	more   int
}

// Add records each error in err, which may be nil, and reports whether there was any.
func (f *Faults) Add(err error) bool {
	for _, fault := range usererr.Split(err) {
		if f.Full() {
			f.more++
		} else {
			f.listed = append(f.listed, fault)
		}
	}
	return err != nil
}

// Full reports whether further faults will only be counted.
func (f *Faults) Full() bool { return len(f.listed) == maxFaults }

// Err returns the faults as usererr.Join does.
func (f *Faults) Err() error {
	if f.more > 0 {
		return usererr.Join(usererr.List(f.listed), usererr.New("there are more faults than the %d listed", maxFaults))
	}
	return usererr.Join(f.listed...)
}
