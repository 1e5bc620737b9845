// Package netguard keeps a request whose URL someone else chose from reaching
// this machine, its private network, or a cloud's metadata service.
package netguard

import (
	"net/netip"
	"strings"
	"syscall"

	"github.com/offprint-dev/offprint/artifact"
)

// Control is a net.Dialer's check on the address that is really dialled, as a name can change its answer.
func Control(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err == nil && !IsPublic(to.Addr()) {
		return artifact.Errorf(artifact.CodeInvalid, "%s is not a public address", to.Addr())
	}
	return err
}

// Literal returns the address that a host stands for without a look-up, if there is one.
func Literal(host string) (netip.Addr, bool) {
	host = strings.TrimSuffix(host, ".")
	if strings.HasSuffix("."+strings.ToLower(host), ".localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	addr, err := netip.ParseAddr(host)
	return addr, err == nil
}

// IsPublic reports whether an address belongs to the internet at large.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 carries an IPv4 address
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	// 168.63.129.16 looks public, but is how an Azure machine reaches its host.
	const special = "0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 " +
		"::/96 ::ffff:0:0:0/96 64:ff9b:1::/48 100::/64 2001::/32 2002::/16 fec0::/10"
	for prefix := range strings.FieldsSeq(special) {
		if netip.MustParsePrefix(prefix).Contains(addr) {
			return false
		}
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate()
}
