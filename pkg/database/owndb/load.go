package owndb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Script is plain SQL, or pg_dump's plain output.
type Script struct {
	// Name is how errors refer to it.
	Name string
	// Open is called if the script has to be run.
	Open func() (io.ReadCloser, error)
	// Parts, if set, run in turn in place of Open. Each starts as a new session would.
	Parts []Script
	// OneSession lets settings, temporary tables and a transaction last from part to part. What a part does to the
	// encoding, and all that a dump of pg_dump sets, still end with that part.
	OneSession bool
	// Content, if set, is hashed in place of the SQL to tell whether the script has changed.
	Content func() (io.ReadCloser, error)
	// Warn, if set, is told what was passed over when the script ran, also if that was in an earlier call.
	Warn func(warning string)
}

// Load returns the database that the script makes, running it only if no earlier call has, as Create does.
func (s *Server) Load(ctx context.Context, name string, script Script) (*pb.Database, error) {
	hash, err := script.hash()
	if err != nil {
		return nil, err
	}
	database, err := s.Create(ctx, name, hash, func(ctx context.Context, conn *pgx.Conn) error {
		if err := script.run(ctx, conn); err != nil {
			return err
		}
		loaded, err := script.hash()
		if err == nil && loaded != hash {
			return usererr.New("%s changed while it was being loaded, or is a pipe: save it to a file and try again",
				script.Name)
		}
		return err
	})
	if err != nil || script.Warn == nil {
		return database, err
	}
	warnings, err := s.storedWarnings(ctx, database.GetName())
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		script.Warn(warning)
	}
	return database, nil
}

func (s Script) hash() (string, error) {
	open := s.Content
	if open == nil {
		open = s.Open
	}
	file, err := open()
	if err != nil {
		return "", s.unreadable(err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", s.unreadable(err)
	}
	if len(s.Parts) > 1 && !s.OneSession { // The same text may give other data.
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func (s Script) unreadable(err error) error {
	switch {
	case usererr.Is(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return usererr.New("cannot read %s: the file is cut short", s.Name)
	}
	return usererr.New("cannot read %s: %w", s.Name, err)
}
