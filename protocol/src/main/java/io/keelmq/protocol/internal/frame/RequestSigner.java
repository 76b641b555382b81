package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signs requests as RocketMQ's clients do: HMAC-SHA1 over the field values, sorted by field name, and the body. Not
 * thread-safe.
 */
public final class RequestSigner {
    public static final String USER = "AccessKey";
    public static final String SIGNATURE = "Signature";
    private static final String ALGORITHM = "HmacSHA1";

    private final String user;
    private final Mac mac = newMac();

    public RequestSigner(String user, String secret) {
        this.user = user;
        init(mac, keyOf(secret));
    }

    /** The secret must not be empty. */
    public static Key keyOf(String secret) {
        return new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
    }

    static Mac newMac() {
        try {
            return Mac.getInstance(ALGORITHM);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has " + ALGORITHM, e);
        }
    }

    static void init(Mac mac, Key key) {
        try {
            mac.init(key);
        } catch (InvalidKeyException e) {
            throw new IllegalStateException(ALGORITHM + " takes any key", e);
        }
    }

    /** Adds the user and signature fields to the request, which must not change afterwards. */
    public Frame sign(Frame request) {
        new TreeMap<>(request.field(USER, user).fields()).forEach((name, value) -> {
            if (!name.equals(SIGNATURE)) {
                mac.update(value.getBytes(UTF_8));
            }
        });
        return request.field(SIGNATURE, Base64.getEncoder().encodeToString(mac.doFinal(request.body())));
    }
}
