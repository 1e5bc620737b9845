// Package inbox answers its operations.
package inbox

import "github.com/offprint-dev/offprint/internal/service"

// Register adds this area's operations to the core.
func Register(*service.Core) {}
