package io.keelmq.core.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.users.Rules;
import io.keelmq.common.internal.users.User;
import io.keelmq.core.internal.session.ClientConnection;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A user while the broker runs, with the connections that it has signed in on. Any thread. */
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

    /** None once it is retired. */
    Rules rules() {
        return retired ? Rules.NONE : user.rules();
    }

    /** In a time that tells neither the secret's length nor how close this was. */
    boolean hasSecret(String secret) {
        return MessageDigest.isEqual(secretDigest, digestOf(secret));
    }

    TokenBucket sends() {
        return sends;
    }

    /** On the connection's event loop. */
    void addConnection(ClientConnection connection) {
        if (!connections.contains(connection)) {
            connections.add(connection);
            connection.onClose(() -> connections.remove(connection));
            if (retired) {
                disconnect(connection);
            }
        }
    }

    /** With the same secret, and rules that take nothing away. */
    void widen(User changed) {
        user = changed;
    }

    /** Closing its connections ends their held pulls and memberships, which were allowed under the old rules. */
    void retire() {
        retired = true;
        connections.forEach(Account::disconnect);
    }

    private static void disconnect(ClientConnection connection) {
        connection.loop().execute(() -> connection.disconnect("its user has been changed or removed"));
    }
}
