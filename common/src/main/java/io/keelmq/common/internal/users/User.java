package io.keelmq.common.internal.users;

import java.util.regex.Pattern;

/**
 * Holds a user's name, secret and permissions. The name is RocketMQ's access key. A bad name or secret throws an {@link
 * IllegalArgumentException} that repeats neither.
 */
public record User(String name, String secret, UserRules rules) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.@+=/%|-]{1,128}");
    private static final Pattern SECRET = Pattern.compile("(?:[^\\p{C}\\p{Z}]| ){1,256}");

    public User {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("a user's name is 1 to 128 of a-z A-Z 0-9 _ . @ + = / % | -");
        }
        if (!SECRET.matcher(secret).matches()) {
            throw new IllegalArgumentException("a secret has 1 to 256 characters, all of which can be seen");
        }
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return name + " " + rules.shown();
    }
}
