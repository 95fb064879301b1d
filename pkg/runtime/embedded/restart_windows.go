package embedded

import "context"

// On Windows a server that has stopped stays so until its last holder has gone.

func (*Postgres) keepRunning(context.Context) {}

func (*Postgres) restartIfStopped(context.Context) error { return nil }
