package io.keelmq.common.internal.users;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Matches topic or group names against a user's patterns. In a pattern {@code *} stands for any text. A pattern that
 * starts with {@code !} excludes names, and wins.
 */
public record NamePatterns(List<String> patterns) {
    public static final NamePatterns NONE = new NamePatterns(List.of());
    private static final Pattern FORM = Pattern.compile("!?[A-Za-z0-9_%|*-]{1,255}");

    /**
     * Parses patterns separated by commas or spaces. Throws {@link IllegalArgumentException}, which does not repeat the
     * text.
     */
    public static NamePatterns parse(String text) {
        List<String> patterns = Pattern.compile("[,;，；\\s]+")
                .splitAsStream(text)
                .map(pattern -> pattern.replaceAll("^[\"']|[\"']$", ""))
                .filter(pattern -> !pattern.isEmpty())
                .distinct()
                .toList();
        if (!patterns.stream().allMatch(FORM.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "a pattern is a name of a-z A-Z 0-9 _ - % |, with * for any text and ! in front to exclude");
        }
        return new NamePatterns(patterns);
    }

    public boolean includes(String name) {
        return includes(name, "");
    }

    /** An including pattern counts only if it begins literally with {@code start}. */
    public boolean includes(String name, String start) {
        boolean included = false;
        for (String pattern : patterns) {
            if (pattern.charAt(0) != '!') {
                included = included || (pattern.startsWith(start) && matches(pattern, 0, name));
            } else if (matches(pattern, 1, name)) {
                return false;
            }
        }
        return included;
    }

    /** Whether this set certainly includes every name that the other does. */
    boolean covers(NamePatterns other) {
        return other.patterns.stream().allMatch(pattern -> pattern.startsWith("!") || patterns.contains(pattern))
                && patterns.stream().allMatch(pattern -> !pattern.startsWith("!") || other.patterns.contains(pattern));
    }

    /** It backtracks only to the last star, so a match takes at most the product of the two lengths in steps. */
    private static boolean matches(String pattern, int from, String name) {
        int at = from;
        int afterStar = -1;
        int starEnd = 0;
        for (int next = 0; next < name.length(); ) {
            if (at < pattern.length() && pattern.charAt(at) == '*') {
                afterStar = ++at;
                starEnd = next;
            } else if (at < pattern.length() && pattern.charAt(at) == name.charAt(next)) {
                at++;
                next++;
            } else if (afterStar >= 0) {
                at = afterStar;
                next = ++starEnd;
            } else {
                return false;
            }
        }
        while (at < pattern.length() && pattern.charAt(at) == '*') {
            at++;
        }
        return at == pattern.length();
    }

    @Override
    public String toString() {
        return String.join(", ", patterns);
    }
}
