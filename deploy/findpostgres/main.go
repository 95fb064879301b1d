// Findpostgres succeeds if masbench has a PostgreSQL to run: an installed one, or one that this downloads to the
// user's cache. `make run` installs one for the whole system only after it has failed.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

func main() {
	if _, err := pgbin.Find(context.Background(), pgbin.Account{}, 0); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
