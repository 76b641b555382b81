package io.keelmq.broker.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.broker.internal.network.Connection;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.users.Rules;
import io.keelmq.common.internal.users.User;
import io.keelmq.protocol.internal.frame.RequestSigner;
import java.security.Key;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A user while the broker runs, with the connections that it has signed in on. Any thread. */
final class Account {
    private final Key key;
    private final byte[] secretDigest;
    private final TokenBucket sends;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private volatile User user;
    private volatile boolean retired;

    Account(User user, Time time) {
        this.user = user;
        key = RequestSigner.keyOf(user.secret());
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

    Key key() {
        return key;
    }

    /** In a time that tells neither the secret's length nor how close this was. */
    boolean hasSecret(String secret) {
        return MessageDigest.isEqual(secretDigest, digestOf(secret));
    }

    TokenBucket sends() {
        return sends;
    }

    /** On the connection's event loop. */
    void signedInOn(Connection connection) {
        if (!connections.contains(connection)) {
            connections.add(connection);
            connection.onClose(() -> connections.remove(connection));
            if (retired) {
                dismiss(connection);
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
        connections.forEach(Account::dismiss);
    }

    private static void dismiss(Connection connection) {
        connection.loop().execute(() -> connection.dismiss("its user has been changed or removed"));
    }
}
