package artifact

// UnnamedGuest is the name of a guest who has not chosen one.
const UnnamedGuest = "Guest"

// GuestName marks the name that a guest chose, so that they cannot pass for a user.
func GuestName(chosen string) string { return chosen + " (guest)" }
