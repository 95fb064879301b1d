package pb

// DatabaseKey identifies a database, and can be the key of a map.
type DatabaseKey struct {
	Own  bool
	Name string
}

// Key returns the same key for equal databases.
func (d *Database) Key() DatabaseKey { return DatabaseKey{d.GetOwn(), d.GetName()} }

// Title returns the name by which people know a twin.
func (d *Database) Title() string {
	if d.GetLabel() != "" {
		return d.GetLabel()
	}
	return d.GetName()
}

// Texts returns a row's values, with "" for NULL.
func (r *Row) Texts() []string {
	values := make([]string, len(r.GetCells()))
	for i, cell := range r.GetCells() {
		values[i] = cell.GetText()
	}
	return values
}
