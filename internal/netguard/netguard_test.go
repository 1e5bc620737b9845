package netguard

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Nothing is dialled in this file: the guard is a function of addresses.
func refuses(addr netip.Addr) bool {
	return Control("tcp", netip.AddrPortFrom(addr, 443).String(), nil) != nil
}

func TestControl(t *testing.T) {
	for addresses, refused := range map[string]bool{
		"203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107":                        false,
		"127.0.0.1 127.8.9.10 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 169.254.1.1":  true,
		"192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:0:7f00:1 fd00::1 fe80::1 fe80::1%eth0": true,
		"ff02::1 fec0::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1":                                            true,
	} {
		for text := range strings.FieldsSeq(addresses) {
			if got := refuses(netip.MustParseAddr(text)); got != refused {
				t.Errorf("%s: refused is %v", text, got)
			}
		}
	}
}

func TestAnAddressIsJudgedAlikeInsideIPv6(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{0, 10, 100, 127, 169, 172, 192, 203, 224}).Draw(t, "first")
		rest := rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "rest")
		addr := netip.AddrFrom4([4]byte{first, rest[0], rest[1], rest[2]})
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if refuses(netip.MustParseAddr(prefix+addr.String())) != refuses(addr) {
				t.Fatalf("%s%s is judged differently from %[2]s", prefix, addr)
			}
		}
	})
}
