package pb

// DatabaseKey identifies a database, and can be the key of a map.
type DatabaseKey struct {
	Own  bool
	Name string
}

// Key returns the same key for equal databases.
func (d *Database) Key() DatabaseKey { return DatabaseKey{d.GetOwn(), d.GetName()} }

// Texts returns a row's values, with "" for NULL.
func (r *Row) Texts() []string {
	values := make([]string, len(r.GetCells()))
	for i, cell := range r.GetCells() {
		values[i] = cell.GetText()
	}
	return values
}
