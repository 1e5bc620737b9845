package cli

import (
	"context"
	"log/slog"
	"net"
	"strings"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/observe"
	"github.com/offprint-dev/offprint/internal/server"
)

// Monitoring is how the operator wants to watch a server. The zero value is the default.
type Monitoring struct {
	LogFormat     string
	LogLevel      string
	MetricsListen string
}

// monitor gives config its log and its listener for metrics. Call end once the server has stopped.
func (a *App) monitor(ctx context.Context, config *server.Config, m Monitoring) (end func(), err error) {
	json := a.JSON
	switch strings.ToLower(m.LogFormat) {
	case "":
	case "json":
		json = true
	case "text":
		json = false
	default:
		return nil, artifact.Usagef("%q is not a format of the log", m.LogFormat).WithHint("Give --log-format text or json.")
	}
	var level slog.Level
	if m.LogLevel != "" && level.UnmarshalText([]byte(m.LogLevel)) != nil {
		return nil, artifact.Usagef("%q is not a level of the log", m.LogLevel).WithHint("Give --log-level debug, info, warn or error.")
	}
	if config.Monitoring.DrainDelay < 0 || config.Monitoring.DrainTimeout < 0 {
		return nil, artifact.Usagef("--drain-delay and --drain-timeout cannot be negative")
	}
	if m.MetricsListen != "" {
		if _, _, err := net.SplitHostPort(m.MetricsListen); err != nil {
			return nil, artifact.Usagef("%q is not an address to serve metrics on", m.MetricsListen).WithHint("Give it as HOST:PORT, such as 127.0.0.1:9090.")
		}
		if config.Monitoring.Listener, err = (&net.ListenConfig{}).Listen(ctx, "tcp", m.MetricsListen); err != nil {
			return nil, artifact.Errorf(artifact.CodeFailed, "cannot serve metrics: %w", err).WithHint("Give --metrics-listen a free address of this machine.")
		}
	}
	var flush func()
	config.Log, flush = observe.NewLog(a.Err.Raw, json, level)
	return func() {
		if l := config.Monitoring.Listener; l != nil {
			_ = l.Close() // the server has, if it got as far as serving
		}
		flush()
	}, nil
}
