//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// PROBE sets each byte of out whose position, from SI+at, passes the first stage.
#define PROBE(at, out) \
	VPOR     at(SI)(R8*1), Y0, out; \
	VPOR     at(SI)(R9*1), Y1, Y8;  \
	VPOR     at(SI)(R10*1), Y2, Y9; \
	VPCMPEQB Y3, out, out;          \
	VPCMPEQB Y4, Y8, Y8;            \
	VPCMPEQB Y5, Y9, Y9;            \
	VPAND    Y8, out, out;          \
	VPAND    Y9, out, out

// LOAD_PROBE puts offset k in R11, its mask in Y10 and its value in Y11.
#define LOAD_PROBE(k) \
	MOVQ         (Probe_Offsets+8*k)(DI), R11; \
	VPBROADCASTB (Probe_Masks+k)(DI), Y10;     \
	VPBROADCASTB (Probe_Values+k)(DI), Y11

// REFINE clears each byte of out whose position fails the loaded test.
#define REFINE(at, out) \
	VPOR     at(SI)(R11*1), Y10, Y8; \
	VPCMPEQB Y11, Y8, Y8;            \
	VPAND    Y8, out, out

// DIFFER sets out to (text | mask) ^ value, which is zero where a byte passes.
#define DIFFER(text, mask, value, out) \
	VMOVDQU64  text, out; \
	VPTERNLOGD $0x56, value, mask, out

// WIDE_PROBE clears each byte of out whose position, from SI+at, passes the first stage.
#define WIDE_PROBE(at, out) \
	DIFFER(at(SI)(R8*1), Z0, Z3, out); \
	DIFFER(at(SI)(R9*1), Z1, Z4, Z8);  \
	DIFFER(at(SI)(R10*1), Z2, Z5, Z9); \
	VPTERNLOGD $0xFE, Z9, Z8, out

// WIDE_REFINE leaves clear only the bytes of Z6 and Z7 that also pass at offset k.
#define WIDE_REFINE(k) \
	MOVQ         (Probe_Offsets+8*k)(DI), R11; \
	VPBROADCASTB (Probe_Masks+k)(DI), Z10;     \
	VPBROADCASTB (Probe_Values+k)(DI), Z11;    \
	DIFFER((SI)(R11*1), Z10, Z11, Z8);         \
	DIFFER(64(SI)(R11*1), Z10, Z11, Z9);       \
	VPORD        Z8, Z6, Z6;                   \
	VPORD        Z9, Z7, Z7

// func probeVector(hay *byte, n int, p *Probe) int
TEXT ·probeVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVQ         p+16(FP), DI
	MOVQ         Probe_Offsets+0(DI), R8
	MOVQ         Probe_Offsets+8(DI), R9
	MOVQ         Probe_Offsets+16(DI), R10
	LEAQ         -32(SI)(CX*1), CX         // the last vector
	CMPB         ·hasWideVectors(SB), $0
	JNE          wide
	VPBROADCASTB Probe_Masks+0(DI), Y0
	VPBROADCASTB Probe_Masks+1(DI), Y1
	VPBROADCASTB Probe_Masks+2(DI), Y2
	VPBROADCASTB Probe_Values+0(DI), Y3
	VPBROADCASTB Probe_Values+1(DI), Y4
	VPBROADCASTB Probe_Values+2(DI), Y5

pairs:
	LEAQ         -32(CX), DX // the last pair of vectors
	CMPQ         SI, DX
	JGT          single

	PCALIGN $32

pair:
	PROBE(0, Y6)
	PROBE(32, Y7)
	VPOR      Y6, Y7, Y8
	VPMOVMSKB Y8, BX
	TESTL     BX, BX
	JNZ       refinePair

nextPair:
	ADDQ $64, SI
	CMPQ SI, DX
	JLE  pair

single:
	CMPQ      SI, CX
	CMOVQGT   CX, SI
	PROBE(0, Y6)
	LOAD_PROBE(3)
	REFINE(0, Y6)
	LOAD_PROBE(4)
	REFINE(0, Y6)
	LOAD_PROBE(5)
	REFINE(0, Y6)
	VPMOVMSKB Y6, BX
	TESTL     BX, BX
	JNZ       found
	CMPQ      SI, CX
	LEAQ      32(SI), SI
	JLT       single
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

refinePair:
	LOAD_PROBE(3)
	REFINE(0, Y6)
	REFINE(32, Y7)
	LOAD_PROBE(4)
	REFINE(0, Y6)
	REFINE(32, Y7)
	LOAD_PROBE(5)
	REFINE(0, Y6)
	REFINE(32, Y7)
	VPMOVMSKB Y6, AX
	VPMOVMSKB Y7, BX
	SHLQ      $32, BX
	ORQ       AX, BX
	JZ        nextPair

found:
	TZCNTQ BX, BX
	SUBQ   hay+0(FP), SI
	ADDQ   BX, SI
	MOVQ   SI, ret+24(FP)
	VZEROUPPER
	RET

wide:
	VPBROADCASTB Probe_Masks+0(DI), Z0
	VPBROADCASTB Probe_Masks+1(DI), Z1
	VPBROADCASTB Probe_Masks+2(DI), Z2
	VPBROADCASTB Probe_Values+0(DI), Z3
	VPBROADCASTB Probe_Values+1(DI), Z4
	VPBROADCASTB Probe_Values+2(DI), Z5
	LEAQ         -96(CX), DX            // the last pair of wide vectors
	CMPQ         SI, DX
	JGT          pairs

	PCALIGN $32

widePair:
	WIDE_PROBE(0, Z6)
	WIDE_PROBE(64, Z7)
	VPMINUB   Z6, Z7, Z8
	VPTESTNMB Z8, Z8, K1
	KORTESTQ  K1, K1
	JNZ       refineWidePair

nextWidePair:
	ADDQ $128, SI
	CMPQ SI, DX
	JLE  widePair
	JMP  pairs

refineWidePair:
	WIDE_REFINE(3)
	WIDE_REFINE(4)
	WIDE_REFINE(5)
	VPTESTNMB Z6, Z6, K1
	VPTESTNMB Z7, Z7, K2
	KORTESTQ  K1, K2
	JZ        nextWidePair
	KMOVQ     K1, BX
	KMOVQ     K2, AX
	LEAQ      64(SI), DX
	TESTQ     BX, BX
	CMOVQEQ   AX, BX
	CMOVQEQ   DX, SI
	JMP       found

// BUCKETS sets out to the buckets that allow each byte from SI+offset.
#define BUCKETS(offset, low, high, out) \
	VMOVDQU (SI)(offset*1), out; \
	VPSRLW  $4, out, Y12;        \
	VPAND   Y8, out, out;        \
	VPAND   Y8, Y12, Y12;        \
	VPSHUFB out, low, out;       \
	VPSHUFB Y12, high, Y12;      \
	VPAND   Y12, out, out

// NARROW keeps in Y10 only the buckets that also allow the bytes at an offset.
#define NARROW(offset, low, high) \
	BUCKETS(offset, low, high, Y11); \
	VPAND Y11, Y10, Y10

#define NARROW_BY(k) \
	MOVQ           (Teddy_Offsets+8*k)(DI), AX; \
	VBROADCASTI128 (Teddy_Low+16*k)(DI), Y13;   \
	VBROADCASTI128 (Teddy_High+16*k)(DI), Y14;  \
	NARROW(AX, Y13, Y14)

// FIRST_PASSING makes the lowest bit of BX the first position with a bucket, and
// sets the zero flag if there is none.
#define FIRST_PASSING \
	VPCMPEQB  Y9, Y10, Y11; \
	VPMOVMSKB Y11, BX;      \
	INCL      BX

// WIDE_BUCKETS is BUCKETS for 64 bytes. It leaves the halves' answers in Z11 and Z12.
// A table fills its register four times over, so the bits above a half do not count.
#define WIDE_BUCKETS(offset, low, high) \
	VMOVDQU64 (SI)(offset*1), Z11; \
	VPSRLW    $4, Z11, Z12;        \
	VPERMB    low, Z11, Z11;       \
	VPERMB    high, Z12, Z12

#define WIDE_NARROW(offset, low, high) \
	WIDE_BUCKETS(offset, low, high); \
	VPTERNLOGD $0x80, Z11, Z12, Z10

#define WIDE_NARROW_BY(k) \
	MOVQ (Teddy_Offsets+8*k)(DI), AX; \
	WIDE_TABLES(k, Z13, Z14);         \
	WIDE_NARROW(AX, Z13, Z14)

#define WIDE_TABLES(k, low, high) \
	VBROADCASTI32X4 (Teddy_Low+16*k)(DI), low; \
	VBROADCASTI32X4 (Teddy_High+16*k)(DI), high

// func teddyWide(hay *byte, n int, t *Teddy) (i int, buckets byte)
TEXT ·teddyWide(SB), NOSPLIT, $64-33
	MOVQ hay+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ t+16(FP), DI
	MOVQ Teddy_Offsets+0(DI), R8
	MOVQ Teddy_Offsets+8(DI), R9
	MOVQ Teddy_Offsets+16(DI), R10
	MOVQ Teddy_Offsets+24(DI), R11
	WIDE_TABLES(0, Z0, Z4)
	WIDE_TABLES(1, Z1, Z5)
	WIDE_TABLES(2, Z2, Z6)
	WIDE_TABLES(3, Z3, Z7)
	LEAQ -64(SI)(CX*1), CX // the last vector

	PCALIGN $32

loop:
	WIDE_BUCKETS(R8, Z0, Z4)
	VPANDD   Z11, Z12, Z10
	WIDE_NARROW(R9, Z1, Z5)
	WIDE_NARROW(R10, Z2, Z6)
	WIDE_NARROW(R11, Z3, Z7)
	VPTESTMB Z10, Z10, K1
	KORTESTQ K1, K1
	JNZ      refine

next:
	ADDQ $64, SI
	CMPQ SI, CX
	JLE  loop
	SUBQ $64, SI
	CMPQ SI, CX
	MOVQ CX, SI
	JLT  loop
	MOVQ $-1, i+24(FP)
	MOVB $0, buckets+32(FP)
	VZEROUPPER
	RET

refine:
	WIDE_NARROW_BY(4)
	WIDE_NARROW_BY(5)
	WIDE_NARROW_BY(6)
	WIDE_NARROW_BY(7)
	VPTESTMB  Z10, Z10, K1
	KMOVQ     K1, BX
	TZCNTQ    BX, BX
	JCS       next
	VMOVDQU64 Z10, (SP)
	MOVB      (SP)(BX*1), AX
	MOVB      AX, buckets+32(FP)
	SUBQ      hay+0(FP), SI
	ADDQ      BX, SI
	MOVQ      SI, i+24(FP)
	VZEROUPPER
	RET

// func teddyVector(hay *byte, n int, t *Teddy) (i int, buckets byte)
TEXT ·teddyVector(SB), NOSPLIT, $0-33
	CMPQ n+8(FP), $64
	JLT  narrow
	CMPB ·hasWideVectors(SB), $0
	JEQ  narrow
	JMP  ·teddyWide(SB)

narrow:
	JMP ·teddyAVX2(SB)

// func teddyAVX2(hay *byte, n int, t *Teddy) (i int, buckets byte)
TEXT ·teddyAVX2(SB), NOSPLIT, $32-33
	MOVQ           hay+0(FP), SI
	MOVQ           n+8(FP), CX
	MOVQ           t+16(FP), DI
	MOVQ           Teddy_Offsets+0(DI), R8
	MOVQ           Teddy_Offsets+8(DI), R9
	MOVQ           Teddy_Offsets+16(DI), R10
	MOVQ           Teddy_Offsets+24(DI), R11
	MOVBLZX        Teddy_Narrow(DI), DX
	VBROADCASTI128 Teddy_Low+0(DI), Y0
	VBROADCASTI128 Teddy_Low+16(DI), Y1
	VBROADCASTI128 Teddy_Low+32(DI), Y2
	VBROADCASTI128 Teddy_Low+48(DI), Y3
	VBROADCASTI128 Teddy_High+0(DI), Y4
	VBROADCASTI128 Teddy_High+16(DI), Y5
	VBROADCASTI128 Teddy_High+32(DI), Y6
	VBROADCASTI128 Teddy_High+48(DI), Y7
	MOVL           $15, AX
	VMOVD          AX, X8
	VPBROADCASTB   X8, Y8
	VPXOR          Y9, Y9, Y9
	LEAQ           -32(SI)(CX*1), CX          // the last vector

	PCALIGN $32

loop:
	BUCKETS(R8, Y0, Y4, Y10)
	NARROW(R9, Y1, Y5)
	NARROW(R10, Y2, Y6)
	TESTL DX, DX
	JNZ   test
	NARROW(R11, Y3, Y7)

test:
	FIRST_PASSING
	JNZ refine

next:
	ADDQ $32, SI
	CMPQ SI, CX
	JLE  loop
	SUBQ $32, SI
	CMPQ SI, CX
	MOVQ CX, SI
	JLT  loop
	MOVQ $-1, i+24(FP)
	MOVB $0, buckets+32(FP)
	VZEROUPPER
	RET

refine:
	NARROW(R11, Y3, Y7)
	NARROW_BY(4)
	NARROW_BY(5)
	NARROW_BY(6)
	NARROW_BY(7)
	FIRST_PASSING
	JZ      next
	TZCNTL  BX, BX
	VMOVDQU Y10, (SP)
	MOVB    (SP)(BX*1), AX
	MOVB    AX, buckets+32(FP)
	SUBQ    hay+0(FP), SI
	ADDQ    BX, SI
	MOVQ    SI, i+24(FP)
	VZEROUPPER
	RET

// MASK64 sets out to a bit for each of the 64 bytes at SI+from that equals Y0's.
#define MASK64(from, out) \
	VPCMPEQB  (from)(SI), Y0, Y1;    \
	VPCMPEQB  (from+32)(SI), Y0, Y2; \
	VPMOVMSKB Y1, out;             \
	VPMOVMSKB Y2, BX;              \
	SHLQ      $32, BX;             \
	ORQ       BX, out

// func aroundVector(at *byte, b byte) (left, right uint64)
TEXT ·aroundVector(SB), NOSPLIT, $0-32
	MOVQ         at+0(FP), SI
	VPBROADCASTB b+8(FP), Y0
	MASK64(-64, AX)
	MOVQ         AX, left+16(FP)
	MASK64(0, AX)
	MOVQ         AX, right+24(FP)
	VZEROUPPER
	RET

// func lastIndexVector(hay *byte, n int, b byte) int
TEXT ·lastIndexVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), AX
	VPBROADCASTB b+16(FP), Y0
	XORL         DX, DX

loop:
	SUBQ      $32, AX
	CMOVQLT   DX, AX
	VPCMPEQB  (SI)(AX*1), Y0, Y1
	VPMOVMSKB Y1, BX
	TESTL     BX, BX
	JNZ       found
	TESTQ     AX, AX
	JNZ       loop
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

found:
	BSRL BX, BX
	ADDQ BX, AX
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET

// COUNT64 adds to DX the number of the 64 bytes at SI+from that equal Z0's.
#define COUNT64(from) \
	VPCMPEQB from(SI), Z0, K1; \
	KMOVQ    K1, BX;           \
	POPCNTQ  BX, BX;           \
	ADDQ     BX, DX

// func countVector(hay *byte, n int, b byte) int
TEXT ·countVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), CX
	VPBROADCASTB b+16(FP), Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2    // four running totals
	CMPQ         CX, $256
	JLT          more
	CMPB         ·hasWideVectors(SB), $0
	JEQ          more
	VPBROADCASTB b+16(FP), Z0
	XORL         DX, DX

	PCALIGN $32

wide:
	COUNT64(0)
	COUNT64(64)
	COUNT64(128)
	COUNT64(192)
	ADDQ  $256, SI
	SUBQ  $256, CX
	CMPQ  CX, $256
	JGE   wide
	VMOVQ DX, X2
	JMP   more

	PCALIGN $32

four:
	VPCMPEQB (SI), Y0, Y3
	VPCMPEQB 32(SI), Y0, Y4
	VPCMPEQB 64(SI), Y0, Y5
	VPCMPEQB 96(SI), Y0, Y6
	VPADDB   Y4, Y3, Y3
	VPADDB   Y6, Y5, Y5
	VPADDB   Y5, Y3, Y3
	VPABSB   Y3, Y3
	VPSADBW  Y1, Y3, Y3
	VPADDQ   Y3, Y2, Y2
	ADDQ     $128, SI
	SUBQ     $128, CX

more:
	CMPQ         CX, $128
	JGE          four
	VEXTRACTI128 $1, Y2, X3
	VPADDQ       X3, X2, X2
	VPEXTRQ      $1, X2, BX
	VMOVQ        X2, AX
	ADDQ         BX, AX

single:
	CMPQ      CX, $32
	JLT       rest
	VPCMPEQB  (SI), Y0, Y3
	VPMOVMSKB Y3, BX
	POPCNTL   BX, BX
	ADDQ      BX, AX
	ADDQ      $32, SI
	SUBQ      $32, CX
	JMP       single

rest:
	// Only the last CX bytes of the last vector are new.
	VPCMPEQB  -32(SI)(CX*1), Y0, Y3
	VPMOVMSKB Y3, BX
	SHLQ      CX, BX
	SHRQ      $32, BX
	POPCNTL   BX, BX
	ADDQ      BX, AX
	MOVQ      AX, ret+24(FP)
	VZEROUPPER
	RET
