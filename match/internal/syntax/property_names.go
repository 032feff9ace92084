package syntax

// Unicode's abbreviations of scripts and of properties, in their loose form.
const scriptAliases = `
	adlm=adlam aghb=caucasianalbanian arab=arabic armi=imperialaramaic armn=armenian avst=avestan bali=balinese
	bamu=bamum bass=bassavah batk=batak beng=bengali berf=beriaerfe bhks=bhaiksuki bopo=bopomofo brah=brahmi
	brai=braille bugi=buginese buhd=buhid cakm=chakma cans=canadianaboriginal cari=carian cher=cherokee
	chrs=chorasmian copt=coptic cpmn=cyprominoan cprt=cypriot cyrl=cyrillic deva=devanagari diak=divesakuru
	dogr=dogra dsrt=deseret dupl=duployan egyp=egyptianhieroglyphs elba=elbasan elym=elymaic ethi=ethiopic
	gara=garay geor=georgian glag=glagolitic gong=gunjalagondi gonm=masaramgondi goth=gothic gran=grantha
	grek=greek gujr=gujarati gukh=gurungkhema guru=gurmukhi hang=hangul hani=han hano=hanunoo hatr=hatran
	hebr=hebrew hira=hiragana hluw=anatolianhieroglyphs hmng=pahawhhmong hmnp=nyiakengpuachuehmong
	hung=oldhungarian ital=olditalic java=javanese kali=kayahli kana=katakana khar=kharoshthi khmr=khmer
	khoj=khojki kits=khitansmallscript knda=kannada krai=kiratrai kthi=kaithi lana=taitham laoo=lao latn=latin
	lepc=lepcha limb=limbu lina=lineara linb=linearb lyci=lycian lydi=lydian mahj=mahajani maka=makasar
	mand=mandaic mani=manichaean marc=marchen medf=medefaidrin mend=mendekikakui merc=meroiticcursive
	mero=meroitichieroglyphs mlym=malayalam mong=mongolian mroo=mro mtei=meeteimayek mult=multani mymr=myanmar
	nagm=nagmundari nand=nandinagari narb=oldnortharabian nbat=nabataean nkoo=nko nshu=nushu ogam=ogham
	olck=olchiki onao=olonal orkh=oldturkic orya=oriya osge=osage osma=osmanya ougr=olduyghur palm=palmyrene
	pauc=paucinhau perm=oldpermic phag=phagspa phli=inscriptionalpahlavi phlp=psalterpahlavi phnx=phoenician
	plrd=miao prti=inscriptionalparthian qaac=coptic qaai=inherited rjng=rejang rohg=hanifirohingya runr=runic
	samr=samaritan sarb=oldsoutharabian saur=saurashtra sgnw=signwriting shaw=shavian shrd=sharada sidd=siddham
	sidt=sidetic sind=khudawadi sinh=sinhala sogd=sogdian sogo=oldsogdian sora=sorasompeng soyo=soyombo
	sund=sundanese sunu=sunuwar sylo=sylotinagri syrc=syriac tagb=tagbanwa takr=takri tale=taile talu=newtailue
	taml=tamil tang=tangut tavt=taiviet tayo=taiyo telu=telugu tfng=tifinagh tglg=tagalog thaa=thaana tibt=tibetan
	tirh=tirhuta tnsa=tangsa todr=todhri tols=tolongsiki tutg=tulutigalari ugar=ugaritic vaii=vai vith=vithkuqi
	wara=warangciti wcho=wancho xpeo=oldpersian xsux=cuneiform yezi=yezidi yiii=yi zanb=zanabazarsquare
	zinh=inherited zyyy=common`

const propertyAliases = `
	ahex=asciihexdigit alpha=alphabetic bidic=bidicontrol bidim=bidimirrored ci=caseignorable
	cwcf=changeswhencasefolded cwcm=changeswhencasemapped cwl=changeswhenlowercased cwt=changeswhentitlecased
	cwu=changeswhenuppercased dep=deprecated di=defaultignorablecodepoint dia=diacritic ebase=emojimodifierbase
	ecomp=emojicomponent emod=emojimodifier epres=emojipresentation ext=extender extpict=extendedpictographic
	grbase=graphemebase grext=graphemeextend hex=hexdigit idc=idcontinue ideo=ideographic ids=idstart
	idsb=idsbinaryoperator idst=idstrinaryoperator joinc=joincontrol loe=logicalorderexception lower=lowercase
	nchar=noncharactercodepoint patsyn=patternsyntax patws=patternwhitespace qmark=quotationmark
	ri=regionalindicator sd=softdotted space=whitespace sterm=sentenceterminal term=terminalpunctuation
	uideo=unifiedideograph upper=uppercase vs=variationselector wspace=whitespace xidc=xidcontinue xids=xidstart`

// The binary properties that ripgrep knows and Go's tables lack.
const regexp2Properties = `
	Bidi_Mirrored Case_Ignorable Changes_When_Casefolded Changes_When_Casemapped Changes_When_Lowercased
	Changes_When_Titlecased Changes_When_Uppercased Default_Ignorable_Code_Point Emoji Emoji_Component
	Emoji_Modifier Emoji_Modifier_Base Emoji_Presentation Extended_Pictographic Grapheme_Base Grapheme_Extend
	ID_Continue ID_Start XID_Continue XID_Start`

// The values of the three properties that say where text breaks.
const graphemeBreaks = `
	cn control cr ex extend l lf lv lvt pp prepend regionalindicator ri sm spacingmark t v zwj`

const sentenceBreaks = `
	at aterm cl close cr ex extend fo format le lf lo lower nu numeric oletter sc scontinue se sep sp st sterm up
	upper`

const wordBreaks = `
	aletter cr doublequote dq ex extend extendnumlet fo format hebrewletter hl ka katakana le lf mb midletter
	midnum midnumlet ml mn newline nl nu numeric regionalindicator ri singlequote sq wsegspace zwj`
