package io.keelmq.common.internal.users;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses one user's section of the users file. A bad line throws {@link IllegalArgumentException}. */
final class UserSection {
    private static final Pattern HEADING = Pattern.compile("\\[([^\\]]*+)] *+(?:[#;].*)?");
    private static final Pattern PAIR = Pattern.compile("([A-Za-z_-]++) *+[=:＝：] *+(.*)", Pattern.DOTALL);
    private static final String OPENING_QUOTES = "\"'“‘";
    private static final String CLOSING_QUOTES = "\"'”’";

    private final List<Integer> lines = new ArrayList<>();
    private final Set<String> keys = new HashSet<>();
    private User user;

    UserSection(String heading, int line) {
        Matcher name = HEADING.matcher(heading);
        user = new User(name.matches() ? name.group(1).strip() : "", "none yet", UserRules.NONE);
        lines.add(line);
    }

    static boolean isComment(String line) {
        return line.startsWith("#") || line.startsWith(";") || line.startsWith("//");
    }

    static List<String> linesOf(User user) {
        String secret = user.secret();
        List<String> lines = new ArrayList<>();
        lines.add("[" + user.name() + "]");
        lines.add("secret = " + (secret.matches("[A-Za-z0-9_+/=.-]+") ? secret : '"' + secret + '"'));
        user.rules().shown().forEach((key, value) -> lines.add(key + " = " + value));
        return lines;
    }

    String name() {
        return user.name();
    }

    /** The section's line numbers, counted from 0, starting with its heading. */
    List<Integer> lines() {
        return lines;
    }

    boolean hasSecret() {
        return keys.contains("secret");
    }

    User user() {
        return user;
    }

    void add(String text, int line) {
        Matcher pair = PAIR.matcher(text);
        String key = pair.matches() ? pair.group(1).toLowerCase(Locale.ROOT).replaceAll("[_-]", "") : "";
        if (!Set.of("secret", "role", "publish", "subscribe", "groups", "sendrate")
                .contains(key)) {
            throw new IllegalArgumentException(
                    "this is not 'key = value' with the key secret, role, publish, subscribe, groups or sendRate");
        }
        if (!keys.add(key)) {
            throw new IllegalArgumentException("this user has the key " + pair.group(1) + " twice");
        }
        lines.add(line);
        String value = pair.group(2);
        user = key.equals("secret")
                ? new User(user.name(), secretIn(value), user.rules())
                : new User(
                        user.name(), user.secret(), with(user.rules(), key, unquoted(value.split("#", 2)[0].strip())));
    }

    private static UserRules with(UserRules rules, String key, String value) {
        return new UserRules(
                key.equals("role") ? roleIn(value) : rules.role(),
                key.equals("publish") ? NamePatterns.parse(value) : rules.publish(),
                key.equals("subscribe") ? NamePatterns.parse(value) : rules.subscribe(),
                key.equals("groups") ? NamePatterns.parse(value) : rules.groups(),
                key.equals("sendrate") ? rateIn(value) : rules.sendRate());
    }

    private static String secretIn(String value) {
        String secret = unquoted(value);
        if (secret.equals(value)
                && (value.contains(" ") || (!value.isEmpty() && OPENING_QUOTES.indexOf(value.charAt(0)) >= 0))) {
            throw new IllegalArgumentException(
                    "put a secret with spaces or quotes between quotes, and no comment behind it");
        }
        return secret;
    }

    private static String unquoted(String value) {
        int quote = value.length() < 2 ? -1 : OPENING_QUOTES.indexOf(value.charAt(0));
        return quote >= 0 && value.charAt(value.length() - 1) == CLOSING_QUOTES.charAt(quote)
                ? value.substring(1, value.length() - 1)
                : value;
    }

    private static Role roleIn(String value) {
        return Arrays.stream(Role.values())
                .filter(role -> role.name().equalsIgnoreCase(value))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("the role is client, monitor or admin"));
    }

    private static int rateIn(String value) {
        if (!value.matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException("sendRate is a whole number of messages a second, from 1 to 999999999");
        }
        return Integer.parseInt(value);
    }
}
