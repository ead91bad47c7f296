/* PTX's tokens. Mnemonics are plain names, and modifiers and types are plain dotted words: only the
   words that give a module its structure are known here. */

%option reentrant bison-bridge prefix="ptx_yy" extra-type="PtxSource *"
%option 8bit fast batch never-interactive nodefault warn
%option noyywrap noinput nounput nounistd noyyalloc noyyrealloc

%top{
#include "cuda-sim/ptx/grammar.tab.h"

#define YYSTYPE PTX_YYSTYPE
}

%{
#define YY_INPUT(buffer, count, capacity) ((count) = ptx_source_read(yyextra, buffer, capacity))
// Flex rescans an unfinished token at each refill, so small refills make a long one quadratic.
#define YY_READ_BUF_SIZE PTX_MAX_TEXT_BYTES
#define YY_USER_ACTION ptx_source_advance(yyextra, yyleng);

#define TOKEN(kind) return yylval->token = ptx_source_latest(yyextra), (kind)
#define REFUSE(position, ...) \
    return (void)fail_at(yyextra, position, __VA_ARGS__), TOKEN_PTX_YYerror
#define HERE (ptx_source_latest(yyextra).position)
%}

%x COMMENT

follow   [a-zA-Z0-9_$]
hex      [0-9a-fA-F]
exponent [eE][-+]?[0-9]+
blank    [ \t\r\f\v]

%%
    PtxPosition comment_start = {0};

{blank}+                           |
"//".*                             |
"@@DWARF".*                        |
"#"{blank}*("line"{blank}+)?[0-9].* ;
<*>\n{blank}*                      ptx_source_new_line(yyextra);

"/*"                               comment_start = HERE; BEGIN(COMMENT);
<COMMENT>[^*\n]+|"*"               ;
<COMMENT>"*/"                      BEGIN(INITIAL);
<COMMENT><<EOF>>                   REFUSE(comment_start, "this comment has no closing */");

".address_size"                    TOKEN(TOKEN_ADDRESS_SIZE);
".alias"                           TOKEN(TOKEN_ALIAS);
".align"                           TOKEN(TOKEN_ALIGN);
".attribute"                       TOKEN(TOKEN_ATTRIBUTE);
".branchtargets"                   TOKEN(TOKEN_BRANCHTARGETS);
".callprototype"                   TOKEN(TOKEN_CALLPROTOTYPE);
".calltargets"                     TOKEN(TOKEN_CALLTARGETS);
".common"                          TOKEN(TOKEN_COMMON);
".entry"                           TOKEN(TOKEN_ENTRY);
".extern"                          TOKEN(TOKEN_EXTERN);
".file"                            TOKEN(TOKEN_FILE);
".func"                            TOKEN(TOKEN_FUNC);
".loc"                             TOKEN(TOKEN_LOC);
".pragma"                          TOKEN(TOKEN_PRAGMA);
".section"                         TOKEN(TOKEN_SECTION);
".target"                          TOKEN(TOKEN_TARGET);
".version"                         TOKEN(TOKEN_VERSION_DIRECTIVE);
".visible"                         TOKEN(TOKEN_VISIBLE);
".weak"                            TOKEN(TOKEN_WEAK);
"."(const|global|local|param|reg|shared|tex) TOKEN(TOKEN_SPACE);

"call"                             TOKEN(TOKEN_CALL);
"WARP_SZ"                          TOKEN(TOKEN_WARP_SZ);
[a-zA-Z]{follow}*|[_$%]{follow}+   TOKEN(TOKEN_NAME);

(0[xX]{hex}+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)U? TOKEN(TOKEN_INTEGER);
0[fF]{hex}{8}|0[dD]{hex}{16}       TOKEN(TOKEN_HEX_FLOAT);
([0-9]+"."[0-9]*|"."[0-9]+){exponent}? |
[0-9]+{exponent}                   TOKEN(TOKEN_DECIMAL_FLOAT);
"."{follow}+("::"{follow}+)*       TOKEN(TOKEN_WORD);
\"[^"\n]*\"                        TOKEN(TOKEN_STRING);

"<<"|">>"                          TOKEN(TOKEN_SHIFT);
"<="|">="                          TOKEN(TOKEN_ORDER);
"=="|"!="                          TOKEN(TOKEN_EQUALITY);
"&&"                               TOKEN(TOKEN_AND);
"||"                               TOKEN(TOKEN_OR);
[-+*/%~!&|^<>?:;,=@_(){}[\]]       TOKEN(yytext[0]);

[0-9]{follow}*|[0-9]+"."[0-9]*[a-zA-Z_$]{follow}* {
    REFUSE(HERE, "'%.*s' is not a number; PTX writes 12, 014, 0xC, 12U, 1.5, 0f with 8 hex digits "
           "or 0d with 16", TOKEN_TEXT(ptx_source_latest(yyextra)));
}
\"          REFUSE(HERE, "this string has no closing quote on its line");
"#"         REFUSE(HERE, "preprocessor directives are not PTX; run the file through cpp first");
[[:graph:]] REFUSE(HERE, "unexpected character '%c'", yytext[0]);
.           REFUSE(HERE, "unexpected byte 0x%02x; PTX is ASCII text", (unsigned char)yytext[0]);
<<EOF>> {
    ptx_source_advance(yyextra, 0);
    if (yyextra->has_inner_nul) REFUSE(HERE, "unexpected byte 0x00; PTX is ASCII text");
    TOKEN(TOKEN_END);
}

%%

void *yyalloc(yy_size_t size, yyscan_t scanner) {
    return yyrealloc(NULL, size, scanner);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner) {
    (void)scanner;
    return xrealloc(memory, size, 1);
}

bool ptx_run_grammar(PtxParser *parser) {
    yyscan_t scanner;
    yylex_init_extra(&parser->source, &scanner);
    bool is_parsed = ptx_yyparse(scanner, parser) == 0;
    yylex_destroy(scanner);
    return is_parsed;
}
