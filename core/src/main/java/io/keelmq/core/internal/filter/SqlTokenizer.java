package io.keelmq.core.internal.filter;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits the text of a SQL92 filter into tokens, as far as the parser asks. */
final class SqlTokenizer {
    private static final int MAX_LENGTH = 16_384;
    private static final Pattern NUMBER =
            Pattern.compile("(?:[0-9]++\\.[0-9]*+|\\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]++)?[lL]?");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_$][A-Za-z0-9_$]*+");
    private static final Pattern SYMBOL = Pattern.compile("<>|<=|>=|[=<>(),+\\-*/%]");
    private static final Set<String> KEYWORDS = Set.of(
            "AND", "OR", "NOT", "IS", "NULL", "BETWEEN", "IN", "TRUE", "FALSE", "CONTAINS", "STARTSWITH", "ENDSWITH");

    enum Kind {
        /** A keyword, in capitals, or an operator. */
        SYMBOL,
        NAME,
        TEXT,
        NUMBER,
        END
    }

    /** @param position counted from 1 */
    record Token(Kind kind, String text, int position) {}

    private final String source;
    private int at;
    private Token next;

    SqlTokenizer(String source) {
        if (source.length() > MAX_LENGTH) {
            throw error(MAX_LENGTH + 1, "a filter has at most " + MAX_LENGTH + " characters");
        }
        this.source = source;
        next = read();
    }

    /** The message never repeats the filter's text. */
    static BrokerException error(int position, String problem) {
        return new BrokerException(
                Status.INVALID_FILTER, "the SQL92 filter is wrong at character " + position + ": " + problem);
    }

    Token peek() {
        return next;
    }

    Token take() {
        Token taken = next;
        next = read();
        return taken;
    }

    boolean takeIf(String symbol) {
        boolean found = next.kind() == Kind.SYMBOL && next.text().equals(symbol);
        if (found) {
            next = read();
        }
        return found;
    }

    /** For keywords that are not reserved, so that a property can still have such a name. */
    boolean takeWordIf(String keyword) {
        boolean found = next.kind() == Kind.NAME && next.text().equalsIgnoreCase(keyword);
        if (found) {
            next = read();
        }
        return found;
    }

    void expect(String symbol) {
        if (!takeIf(symbol)) {
            throw error(next.position(), symbol + " is expected");
        }
    }

    private Token read() {
        skipBlanksAndComments();
        int position = at + 1;
        if (at == source.length()) {
            return new Token(Kind.END, "", position);
        }
        if (source.charAt(at) == '\'') {
            return new Token(Kind.TEXT, quoted(), position);
        }
        String text = match(NUMBER);
        if (text != null) {
            return new Token(Kind.NUMBER, text, position);
        }
        text = match(WORD);
        if (text != null) {
            String capitals = text.toUpperCase(Locale.ROOT);
            return KEYWORDS.contains(capitals)
                    ? new Token(Kind.SYMBOL, capitals, position)
                    : new Token(Kind.NAME, text, position);
        }
        text = match(SYMBOL);
        if (text != null) {
            return new Token(Kind.SYMBOL, text, position);
        }
        throw error(
                position,
                source.startsWith("!=", at)
                        ? "write <> for not equal"
                        : "U+%04X cannot stand here".formatted(source.codePointAt(at)));
    }

    private @Nullable String match(Pattern pattern) {
        Matcher matcher = pattern.matcher(source).region(at, source.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher.group();
    }

    private void skipBlanksAndComments() {
        while (at < source.length()) {
            if (Character.isWhitespace(source.charAt(at))) {
                at++;
            } else if (source.startsWith("--", at)) {
                while (at < source.length() && source.charAt(at) != '\n' && source.charAt(at) != '\r') {
                    at++;
                }
            } else if (source.startsWith("/*", at)) {
                int end = source.indexOf("*/", at + 2);
                if (end < 0) {
                    throw error(at + 1, "this comment is not closed");
                }
                at = end + 2;
            } else {
                return;
            }
        }
    }

    private String quoted() {
        int start = at;
        do {
            at = source.indexOf('\'', at + 1) + 1;
            if (at == 0) {
                throw error(start + 1, "this quote is not closed");
            }
        } while (source.startsWith("'", at));
        return source.substring(start + 1, at - 1).replace("''", "'");
    }
}
