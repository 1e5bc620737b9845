// Package decisions answers its operations.
package decisions

import "github.com/offprint-dev/offprint/internal/service"

// Register adds this area's operations to the core.
func Register(*service.Core) {}
