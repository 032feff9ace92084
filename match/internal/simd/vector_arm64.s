//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A vector of 32 bytes is a pair of registers. Results go in V0 and V1, with each
// byte all ones or all zeros.

// LOAD_WEIGHTS gives each byte of V31 its bit in a mask.
#define LOAD_WEIGHTS \
	MOVD $0x8040201008040201, R3; \
	VDUP R3, V31.D2

// ANY makes R3 zero only if V0 and V1 are.
#define ANY \
	VORR  V0.B16, V1.B16, V2.B16; \
	VADDP V2.D2, V2.D2, V2.D2;    \
	VMOV  V2.D[0], R3

// MASK sets R3 to a bit for each byte of V0 and V1.
#define MASK \
	VAND  V31.B16, V0.B16, V2.B16; \
	VAND  V31.B16, V1.B16, V3.B16; \
	VADDP V3.B16, V2.B16, V2.B16;  \
	VADDP V2.B16, V2.B16, V2.B16;  \
	VADDP V2.B16, V2.B16, V2.B16;  \
	VMOV  V2.S[0], R3

// LOAD puts the vector at R0+offset in V2 and V3.
#define LOAD(offset) \
	ADD  offset, R0, R3; \
	VLD1 (R3), [V2.B16, V3.B16]

// ADVANCE moves R0 to the next vector, or to the last, at R1. It falls through when
// that one is done.
#define ADVANCE(loop) \
	CMP  R1, R0;         \
	BHS  5(PC);          \
	ADD  $32, R0;        \
	CMP  R1, R0;         \
	CSEL HI, R1, R0, R0; \
	B    loop

#define LOAD_PROBE(k, offset, mask, value) \
	MOVD  (Probe_Offsets+8*k)(R2), offset; \
	MOVBU (Probe_Masks+k)(R2), R3;         \
	VDUP  R3, mask.B16;                    \
	MOVBU (Probe_Values+k)(R2), R3;        \
	VDUP  R3, value.B16

#define TEST(offset, mask, value, first, second) \
	LOAD(offset);                       \
	VORR  mask.B16, V2.B16, V2.B16;     \
	VORR  mask.B16, V3.B16, V3.B16;     \
	VCMEQ value.B16, V2.B16, first.B16; \
	VCMEQ value.B16, V3.B16, second.B16

#define REFINE(offset, mask, value) \
	TEST(offset, mask, value, V2, V3); \
	VAND V2.B16, V0.B16, V0.B16;       \
	VAND V3.B16, V1.B16, V1.B16

// func probeVector(hay *byte, n int, p *Probe) int
TEXT ·probeVector(SB), NOSPLIT, $0-32
	MOVD hay+0(FP), R0
	MOVD n+8(FP), R1
	MOVD p+16(FP), R2
	MOVD R0, R12
	ADD  R0, R1
	SUB  $32, R1
	LOAD_PROBE(0, R4, V8, V16)
	LOAD_PROBE(1, R5, V9, V17)
	LOAD_PROBE(2, R6, V10, V18)
	LOAD_PROBE(3, R7, V11, V19)
	LOAD_PROBE(4, R8, V12, V20)
	LOAD_PROBE(5, R9, V13, V21)
	LOAD_WEIGHTS

loop:
	TEST(R4, V8, V16, V0, V1)
	REFINE(R5, V9, V17)
	REFINE(R6, V10, V18)
	ANY
	CBNZ R3, refine

next:
	ADVANCE(loop)
	MOVD $-1, R3
	MOVD R3, ret+24(FP)
	RET

refine:
	REFINE(R7, V11, V19)
	REFINE(R8, V12, V20)
	REFINE(R9, V13, V21)
	MASK
	CBZ  R3, next
	RBIT R3, R3
	CLZ  R3, R3
	SUB  R12, R0
	ADD  R3, R0
	MOVD R0, ret+24(FP)
	RET

// BUCKETS sets out to the buckets that allow each byte of in.
#define BUCKETS(in, low, high, out) \
	VUSHR $4, in.B16, V6.B16;         \
	VAND  V30.B16, in.B16, in.B16;    \
	VTBL  V6.B16, [high.B16], V6.B16; \
	VTBL  in.B16, [low.B16], in.B16;  \
	VAND  V6.B16, in.B16, out.B16

// NARROW keeps in V4 and V5 only the buckets that also allow the bytes at an offset.
#define NARROW(offset, low, high) \
	LOAD(offset);                \
	BUCKETS(V2, low, high, V2);  \
	BUCKETS(V3, low, high, V3);  \
	VAND V2.B16, V4.B16, V4.B16; \
	VAND V3.B16, V5.B16, V5.B16

#define PASSING \
	VCMTST V4.B16, V4.B16, V0.B16; \
	VCMTST V5.B16, V5.B16, V1.B16

// func teddyVector(hay *byte, n int, t *Teddy) (i int, buckets byte)
TEXT ·teddyVector(SB), NOSPLIT, $32-33
	MOVD   hay+0(FP), R0
	MOVD   n+8(FP), R1
	MOVD   t+16(FP), R2
	MOVD   R0, R12
	ADD    R0, R1
	SUB    $32, R1
	ADD    $Teddy_Low, R2, R3
	VLD1.P 64(R3), [V8.B16, V9.B16, V10.B16, V11.B16]
	VLD1   (R3), [V12.B16, V13.B16, V14.B16, V15.B16]
	ADD    $Teddy_High, R2, R3
	VLD1.P 64(R3), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1   (R3), [V20.B16, V21.B16, V22.B16, V23.B16]
	LDP    (Teddy_Offsets+0)(R2), (R4, R5)
	LDP    (Teddy_Offsets+16)(R2), (R6, R7)
	LDP    (Teddy_Offsets+32)(R2), (R8, R9)
	LDP    (Teddy_Offsets+48)(R2), (R10, R11)
	MOVBU  Teddy_Narrow(R2), R13
	VMOVI  $15, V30.B16
	LOAD_WEIGHTS

loop:
	LOAD(R4)
	BUCKETS(V2, V8, V16, V4)
	BUCKETS(V3, V8, V16, V5)
	NARROW(R5, V9, V17)
	NARROW(R6, V10, V18)
	CBNZ R13, test
	NARROW(R7, V11, V19)

test:
	PASSING
	ANY
	CBNZ R3, refine

next:
	ADVANCE(loop)
	MOVD $-1, R3
	MOVD R3, i+24(FP)
	MOVB ZR, buckets+32(FP)
	RET

refine:
	NARROW(R7, V11, V19)
	NARROW(R8, V12, V20)
	NARROW(R9, V13, V21)
	NARROW(R10, V14, V22)
	NARROW(R11, V15, V23)
	PASSING
	MASK
	CBZ   R3, next
	RBIT  R3, R3
	CLZ   R3, R3
	MOVD  $all-32(SP), R4
	VST1  [V4.B16, V5.B16], (R4)
	MOVBU (R4)(R3), R4
	MOVB  R4, buckets+32(FP)
	SUB   R12, R0
	ADD   R3, R0
	MOVD  R0, i+24(FP)
	RET

// EQUAL marks the bytes at R0+offset that equal V8's.
#define EQUAL(offset) \
	LOAD(offset);                 \
	VCMEQ V8.B16, V2.B16, V0.B16; \
	VCMEQ V8.B16, V3.B16, V1.B16

// func lastIndexVector(hay *byte, n int, b byte) int
TEXT ·lastIndexVector(SB), NOSPLIT, $0-32
	MOVD  hay+0(FP), R0
	MOVD  n+8(FP), R1
	MOVBU b+16(FP), R2
	VDUP  R2, V8.B16
	LOAD_WEIGHTS

loop:
	SUBS $32, R1
	CSEL LT, ZR, R1, R1
	EQUAL(R1)
	ANY
	CBNZ R3, found
	CBNZ R1, loop
	MOVD $-1, R3
	MOVD R3, ret+24(FP)
	RET

found:
	MASK
	CLZW R3, R3
	ADD  $31, R1
	SUB  R3, R1
	MOVD R1, ret+24(FP)
	RET

// MASK64 sets R4 to a bit for each of the 64 bytes at R0 that equals V8's.
#define MASK64 \
	EQUAL($0);   \
	MASK;        \
	MOVD R3, R4; \
	EQUAL($32);  \
	MASK;        \
	ORR  R3<<32, R4, R4

// func aroundVector(at *byte, b byte) (left, right uint64)
TEXT ·aroundVector(SB), NOSPLIT, $0-32
	MOVD  at+0(FP), R0
	MOVBU b+8(FP), R2
	VDUP  R2, V8.B16
	LOAD_WEIGHTS
	MASK64
	MOVD  R4, right+24(FP)
	SUB   $64, R0
	MASK64
	MOVD  R4, left+16(FP)
	RET
