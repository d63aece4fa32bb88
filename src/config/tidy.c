// libconfig misreads some natural input silently (large integers, leading zeros, an unclosed comment) and rejects more
// (mixed arrays, trailing commas, a byte-order mark). This pass settles the first kind and names the cause otherwise.
#include "config/stages.h"

#include "formats/decimal.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// libconfig compares each key with all before it, and no group has nearly so many.
enum { MAX_DEPTH = 16, MAX_KEYS = 200 };

typedef struct {
    const char *at;
    FILE *out;
    sp_origin origin;
    sp_error *error;
    sp_label key; // the one whose value is being read
    char last;    // the last token: its punctuation mark, 'k' for a key or 'v' for a value
    int depth;
    int keys[MAX_DEPTH + 1]; // so far, in the group at each depth
    struct {
        char closer;
        sp_origin origin;
    } open[MAX_DEPTH];
} scanner;

static bool reject(const scanner *s, const char *message) {
    sp_label where = sp_origin_label(s->origin);
    if (*s->key.text && s->origin.line)
        sp_label_add(&where, ": %s", s->key.text);
    return sp_fail(s->error, SPINPASS_BAD_INPUT, "%s: %s", where.text, message);
}

static bool take(scanner *s, const char *text) {
    bool found = strncmp(s->at, text, strlen(text)) == 0;
    if (found)
        s->at += strlen(text);
    return found;
}

static bool take_line_end(scanner *s) {
    if (!take(s, "\r\n") && !take(s, "\n") && !take(s, "\r"))
        return false;
    fputc('\n', s->out);
    s->origin.line += s->origin.line > 0;
    return true;
}

// Passes over blanks and comments, of which only the line ends are kept.
static bool skip_blanks(scanner *s) {
    for (;;) {
        if (take(s, "#") || take(s, "//")) {
            s->at += strcspn(s->at, "\r\n");
        } else if (take(s, "/*")) {
            const char *end = strstr(s->at, "*/");
            if (!end)
                return reject(s, "the comment that starts here is never closed; end it with */");
            while (s->at < end)
                s->at += !take_line_end(s);
            s->at = end + 2;
        } else if (!take_line_end(s) && !take(s, " ") && !take(s, "\t") && !take(s, "\f") && !take(s, "\u00a0") &&
                   !take(s, "\ufeff")) {
            return true;
        }
    }
}

static bool in_list(const scanner *s) {
    return s->depth > 0 && s->open[s->depth - 1].closer != '}';
}

static bool start_value(scanner *s) {
    if (in_list(s) && s->last == 'v')
        return reject(s, "a comma is missing between two values");
    if (!in_list(s) && s->last != '=')
        return reject(s, s->last == 'k' ? "an = is missing after the key"
                                        : "a value stands where a key should; write key = value; with a vector as "
                                          "(x, y, z) and numbers with a decimal point, not a decimal comma");
    s->last = 'v';
    return true;
}

static bool copy_string(scanner *s) {
    const char *start = s->at++;
    for (; *s->at != '"'; s->at++) {
        if (strchr("\r\n", *s->at))
            return reject(s, "a closing \" is missing on this line");
        if (*s->at == '\\' && *++s->at != '\\' && *s->at != '"')
            return reject(s, "a backslash in a string is ambiguous; write paths with / between folders");
    }
    fwrite(start, 1, ++s->at - start, s->out);
    return true;
}

// Every number becomes a real, which libconfig neither wraps round nor reads as octal.
static bool copy_number(scanner *s) {
    bool minus = take(s, "\u2212");
    const char *start = s->at;
    double value = sp_decimal_read(start, &s->at);
    if (s->at == start || !isfinite(value))
        return reject(s, "this is not a finite number");
    if (!take(s, "LL"))
        take(s, "L");
    const char *after = s->at + strspn(s->at, " \t");
    const char *after_word = after;
    while (isalnum((unsigned char)*after_word) || *after_word == '_')
        after_word++;
    after_word += strspn(after_word, " \t");
    bool next_key = after > s->at && (*after_word == '=' || *after_word == ':');
    if (isalpha((unsigned char)*after) && !next_key)
        return reject(s, "a number with a unit needs quotes, as in \"2 nm\"; a plain one is written like 2e-9");
    sp_decimal decimal = sp_decimal_of(minus ? -value : value);
    fprintf(s->out, "%s%s", decimal.text, strpbrk(decimal.text, ".e") ? "" : ".0");
    return true;
}

static bool copy_word(scanner *s) {
    const char *start = s->at;
    while (isalnum((unsigned char)*s->at) || *s->at == '_' || *s->at == '-')
        s->at++;
    int length = (int)(s->at - start);
    fwrite(start, 1, length, s->out);
    if ((length == 4 && strncasecmp(start, "true", 4) == 0) || (length == 5 && strncasecmp(start, "false", 5) == 0))
        return start_value(s);
    if (s->last == '=' || in_list(s)) {
        sp_label message = {""};
        sp_label_add(&message, "%.*s is not a finite number, true or false; ", length, start);
        sp_label_add(&message, s->at[strspn(s->at, " \t")] == '=' && in_list(s)
                                   ? "close the list before it, or put { } round its keys"
                                   : "text needs double quotes");
        return reject(s, message.text);
    }
    if (s->last == 'k')
        return reject(s, "an = is missing after the key");
    s->key = (sp_label){""};
    sp_label_add(&s->key, "%.*s", length, start);
    s->last = 'k';
    if (++s->keys[s->depth] > MAX_KEYS)
        return reject(s, "this group has far more keys than exist; is the file a config?");
    return *s->at != '.' || reject(s, "in a file, write a.b = 1 as a = { b = 1; }");
}

// Arrays become lists, which may mix numbers and strings.
static bool open_bracket(scanner *s) {
    if (s->depth == MAX_DEPTH)
        return reject(s, "the brackets are nested too deeply");
    s->last = *s->at++;
    s->open[s->depth].closer = strchr("()[]{}", s->last)[1];
    s->open[s->depth++].origin = s->origin;
    s->keys[s->depth] = 0;
    fputc(s->last == '{' ? '{' : '(', s->out);
    return true;
}

static bool close_bracket(scanner *s) {
    if (s->depth == 0 || s->open[s->depth - 1].closer != *s->at)
        return reject(s, "this closing bracket does not match an opening one");
    fputc(*s->at++ == '}' ? '}' : ')', s->out);
    s->depth--;
    s->last = 'v';
    return true;
}

// A separator before a closing bracket is dropped.
static bool copy_separator(scanner *s) {
    char mark = *s->at++;
    bool repeated = s->last == ';' && !in_list(s);
    if (s->last != 'v' && !repeated)
        return reject(s, "a value is missing");
    scanner before = *s;
    if (!in_list(s))
        s->key = (sp_label){""};
    if (!skip_blanks(s))
        return false;
    bool trailing = *s->at && strchr(")]}", *s->at);
    if (mark == ';' && in_list(s) && !trailing)
        return reject(&before, "a list is still open at this semicolon; close it, or separate its values by commas");
    if (!trailing && !repeated)
        fputc(mark, s->out);
    s->last = ';';
    return true;
}

static bool copy_token(scanner *s) {
    char c = *s->at;
    if (c == '"')
        return start_value(s) && copy_string(s);
    if (strchr("+-.0123456789", c) || strncmp(s->at, "\u2212", strlen("\u2212")) == 0)
        return start_value(s) && copy_number(s);
    if (isalpha((unsigned char)c))
        return copy_word(s);
    if (strchr("([{", c))
        return start_value(s) && open_bracket(s);
    if (strchr(")]}", c))
        return close_bracket(s);
    if (strchr(",;", c))
        return copy_separator(s);
    if (strchr("=:", c) && s->last == 'k') {
        fputc(*s->at++, s->out);
        s->last = '=';
        return true;
    }
    if (c == '@')
        return reject(s, "@include is not supported; paste the text in, or use --set");
    if (c == '\'' || take(s, "\u201c") || take(s, "\u201d") || take(s, "\u201e") || take(s, "\u2018"))
        return reject(s, "text needs straight double quotes: \"");
    if (strchr("*/^", c))
        return reject(s, "a config does no arithmetic; write the result, like 2e-9");
    return reject(s, "a character here is not config syntax; retype the line as key = value; in plain ASCII");
}

static bool copy_tokens(scanner *s) {
    while (skip_blanks(s) && *s->at) {
        if (!copy_token(s))
            return false;
        fputc(' ', s->out);
    }
    if (s->depth == 0)
        return s->error->status == SPINPASS_OK;
    s->origin = s->open[s->depth - 1].origin;
    s->key = (sp_label){""};
    return reject(s, "the bracket that opens here is never closed");
}

char *sp_config_tidy(const char *text, sp_origin origin, sp_error *error) {
    char *tidy = NULL;
    size_t size = 0;
    scanner s = {.at = text, .out = open_memstream(&tidy, &size), .origin = origin, .error = error, .last = ';'};
    bool copied = s.out && copy_tokens(&s);
    bool stored = s.out && !ferror(s.out);
    if ((s.out && fclose(s.out) != 0) || !stored)
        copied = sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory while reading %s", origin.source);
    if (copied)
        return tidy;
    free(tidy);
    return NULL;
}
