// Package comments answers its operations.
package comments

import "github.com/offprint-dev/offprint/internal/service"

// Register adds this area's operations to the core.
func Register(*service.Core) {}
