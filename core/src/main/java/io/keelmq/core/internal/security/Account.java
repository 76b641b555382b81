package io.keelmq.core.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.core.internal.session.ClientConnection;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds a user's state in a running broker: its rules, its send rate, and the connections that it has signed in on.
 * Thread-safe.
 */
final class Account {
    private final byte[] secretDigest;
    private final TokenBucket sends;
    private final Set<ClientConnection> connections = ConcurrentHashMap.newKeySet();
    private volatile User user;
    private volatile boolean retired;

    Account(User user, Time time) {
        this.user = user;
        secretDigest = digestOf(user.secret());
        sends = new TokenBucket(time);
    }

    private static byte[] digestOf(String secret) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    User user() {
        return user;
    }

    /** A retired account has no rights. */
    UserRules rules() {
        return retired ? UserRules.NONE : user.rules();
    }

    /** The time that this takes reveals neither the secret's length nor how close the guess was. */
    boolean hasSecret(String secret) {
        return MessageDigest.isEqual(secretDigest, digestOf(secret));
    }

    TokenBucket sends() {
        return sends;
    }

    /** Runs on the connection's event loop. */
    void addConnection(ClientConnection connection) {
        if (!connections.contains(connection)) {
            connections.add(connection);
            connection.onClose(() -> connections.remove(connection));
            if (retired) {
                disconnect(connection);
            }
        }
    }

    /** Applies a change that keeps the secret and takes no right away. */
    void widen(User changed) {
        user = changed;
    }

    /** Closes the user's connections, which ends the held pulls and memberships that the old rules allowed. */
    void retire() {
        retired = true;
        connections.forEach(Account::disconnect);
    }

    private static void disconnect(ClientConnection connection) {
        connection.loop().execute(() -> connection.disconnect("its user has been changed or removed"));
    }
}
