package isolation

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keyringCalls has the number of add_key in each ABI that a process can use on an
// architecture. The numbers of request_key and keyctl are the next two.
var keyringCalls = map[string][]struct{ abi, first uint32 }{
	"amd64": {{unix.AUDIT_ARCH_X86_64, 248}, {unix.AUDIT_ARCH_I386, 286}},
	"arm64": {{unix.AUDIT_ARCH_AARCH64, 217}, {unix.AUDIT_ARCH_ARM, 309}},
}

// denyKeyrings makes the kernel seem to have no keyrings. No namespace keeps a key from processes of its owner's uid.
func denyKeyrings() error {
	const (
		callOffset, abiOffset = 0, 4    // in struct seccomp_data
		x32Bit                = 1 << 30 // the x32 ABI has the numbers of x86-64, with this bit set
		load                  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	)
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	var filter []unix.SockFilter
	for _, calls := range keyringCalls[runtime.GOARCH] {
		filter = append(filter, []unix.SockFilter{
			{Code: load, K: abiOffset},
			{Code: unix.BPF_JMP | unix.BPF_JEQ, K: calls.abi, Jf: 6}, // to the next ABI
			{Code: load, K: callOffset},
			{Code: unix.BPF_ALU | unix.BPF_AND, K: ^uint32(x32Bit)},
			{Code: unix.BPF_JMP | unix.BPF_JGE, K: calls.first, Jf: 2},     // to allow
			{Code: unix.BPF_JMP | unix.BPF_JGT, K: calls.first + 2, Jt: 1}, // to allow
			deny,
			allow,
		}...)
	}
	if filter == nil {
		return fmt.Errorf("there is no filter for %s", runtime.GOARCH)
	}
	filter = append(filter, deny)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without the flag, kernels before 5.16 slow a filtered process down with further defences against Spectre.
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW,
		uintptr(unsafe.Pointer(&program))) //nolint:gosec // x/sys has no wrapper
	return errorOf(errno)
}

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
