#include "go_asm.h"
#include "textflag.h"

// Spreads 11 bytes into the 8 windows of 4 that start in them.
DATA windows<>+0(SB)/8, $0x0403020103020100
DATA windows<>+8(SB)/8, $0x0605040305040302
DATA windows<>+16(SB)/8, $0x0807060507060504
DATA windows<>+24(SB)/8, $0x0a09080709080706
GLOBL windows<>(SB), RODATA|NOPTR, $32

#define SPLAT(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTD x, y

#define HASH8(offset, y) \
	VBROADCASTI128 offset(SI), y              \
	VPSHUFB        Y8, y, y                   \
	VPOR           Y9, y, y                   \
	VPMULLD        Y10, y, y                  \
	VPSRLD         $(32-const_gramBits), y, y \
	VPAND          Y11, y, y

#define ENTER4(offset) \
	MOVL offset+0(SP), AX  \
	MOVL offset+4(SP), BX  \
	MOVL offset+8(SP), R8  \
	MOVL offset+12(SP), R9 \
	MOVB DX, (DI)(AX*1)    \
	MOVB DX, (DI)(BX*1)    \
	MOVB DX, (DI)(R8*1)    \
	MOVB DX, (DI)(R9*1)

// func markFoldedAVX2(t *gramTable, text *byte, steps int, mask uint32)
TEXT ·markFoldedAVX2(SB), NOSPLIT, $64-28
	MOVQ         t+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         steps+16(FP), CX
	MOVL         mask+24(FP), AX
	VMOVD        AX, X11
	VPBROADCASTD X11, Y11
	VMOVDQU      windows<>(SB), Y8
	SPLAT(0x20202020, X9, Y9)
	SPLAT(const_foldedSalt, X10, Y10)
	MOVL         $const_commonGram, DX

step:
	HASH8(0, Y0)
	HASH8(8, Y1)
	VMOVDQU Y0, 0(SP)
	VMOVDQU Y1, 32(SP)
	ENTER4(0)
	ENTER4(16)
	ENTER4(32)
	ENTER4(48)
	ADDQ    $const_foldedStride, SI
	DECQ    CX
	JNZ     step
	VZEROUPPER
	RET

// Lane i has bit i.
DATA lanes<>+0(SB)/8, $0x0000000200000001
DATA lanes<>+8(SB)/8, $0x0000000800000004
DATA lanes<>+16(SB)/8, $0x0000002000000010
DATA lanes<>+24(SB)/8, $0x0000008000000040
GLOBL lanes<>(SB), RODATA|NOPTR, $32

// func markCapitalsAVX2(t *gramTable, v *[viewSize]byte, places uint64, mask uint32)
TEXT ·markCapitalsAVX2(SB), NOSPLIT, $32-28
	MOVQ         t+0(FP), DI
	MOVQ         v+8(FP), SI
	MOVQ         places+16(FP), CX
	MOVL         mask+24(FP), AX
	VMOVD        AX, X11
	VPBROADCASTD X11, Y11
	VMOVDQU      windows<>(SB), Y8
	VPXOR        Y9, Y9, Y9 // Case is kept.
	SPLAT(const_capitalSalt, X10, Y10)
	VMOVDQU      lanes<>(SB), Y12
	MOVL         $const_tellingGram, DX

eight:
	HASH8(0, Y0)

	// The windows that are not among the places become unusedGram.
	VMOVD        CX, X1
	VPBROADCASTD X1, Y1
	VPAND        Y12, Y1, Y1
	VPCMPEQD     Y12, Y1, Y1
	VPAND        Y1, Y0, Y0
	VMOVDQU      Y0, 0(SP)
	ENTER4(0)
	ENTER4(16)
	ADDQ         $8, SI
	SHRQ         $8, CX
	JNZ          eight
	VZEROUPPER
	RET

// Adding 0x80 less a range's start moves the range to the lowest signed bytes.
#define CLASSIFY32(from, to) \
	VMOVDQU   from(SI), Y0 \
	VPCMPEQB  Y8, Y0, Y1   \
	VPADDB    Y9, Y0, Y2   \
	VPADDB    Y10, Y0, Y3  \
	VPADDB    Y12, Y0, Y4  \
	VPCMPGTB  Y4, Y13, Y4  \
	VPCMPGTB  Y2, Y11, Y2  \
	VPCMPGTB  Y3, Y11, Y3  \
	VPMOVMSKB Y1, AX       \
	VPMOVMSKB Y2, BX       \
	VPMOVMSKB Y3, DX       \
	VPMOVMSKB Y4, R8       \
	MOVL      R8, (classes_digit+to)(DI)      \
	MOVL      AX, (classes_underscore+to)(DI) \
	MOVL      BX, (classes_capital+to)(DI)    \
	MOVL      DX, (classes_small+to)(DI)

// func classifyAVX2(views *classes, text *byte, count int)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-24
	MOVQ views+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ count+16(FP), CX
	SPLAT(0x5f5f5f5f, X8, Y8)   // '_'
	SPLAT(0x3f3f3f3f, X9, Y9)   // 0x80 - 'A'
	SPLAT(0x1f1f1f1f, X10, Y10) // 0x80 - 'a'
	SPLAT(0x9a9a9a9a, X11, Y11) // 0x80 + 26
	SPLAT(0x50505050, X12, Y12) // 0x80 - '0'
	SPLAT(0x8a8a8a8a, X13, Y13) // 0x80 + 10

view:
	CLASSIFY32(0, 0)
	CLASSIFY32(32, 4)
	ADDQ $const_viewStep, SI
	ADDQ $classes__size, DI
	DECQ CX
	JNZ  view
	VZEROUPPER
	RET

// func packAVX2(signature *uint64, t *gramTable, words int)
TEXT ·packAVX2(SB), NOSPLIT, $0-24
	MOVQ  signature+0(FP), DI
	MOVQ  t+8(FP), SI
	MOVQ  words+16(FP), CX
	VPXOR Y2, Y2, Y2

word:
	VMOVDQU   0(SI), Y0
	VMOVDQU   32(SI), Y1
	VMOVDQU   Y2, 0(SI)
	VMOVDQU   Y2, 32(SI)
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	MOVL      AX, 0(DI)
	MOVL      BX, 4(DI)
	ADDQ      $64, SI
	ADDQ      $8, DI
	DECQ      CX
	JNZ       word
	VZEROUPPER
	RET
