package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.core.internal.security.RequestOrigin;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.keelmq.protocol.internal.frame.SignatureVerifier;
import io.keelmq.transport.internal.Connection;
import java.security.Key;
import org.jspecify.annotations.Nullable;

/** Finds the user of a request from its signature. RocketMQ's clients sign each request, not the connection. One event loop. */
public final class RequestAuthenticator {
    private final Authenticator users;
    private final @Nullable Principal anonymous;
    private @Nullable SignatureVerifier verifier;
    private @Nullable String lastSecret;
    private @Nullable Key lastKey;

    public RequestAuthenticator(Authenticator users) {
        this.users = users;
        anonymous = users.anonymous();
    }

    /** Throws {@link BrokerException} if the broker has users, and the request is not signed by one. */
    Principal authenticate(FrameView request, Connection connection) {
        return anonymous != null
                ? anonymous
                : users.withProof(
                        request.find(RequestSigner.USER),
                        secret -> isSignedWith(request, secret),
                        new RequestOrigin(connection.peer(), RequestNames.of(request.code())),
                        connection);
    }

    @SuppressWarnings({"ReferenceEquality", "StringEquality"}) // only to reuse the key while one user keeps sending
    private boolean isSignedWith(FrameView request, String secret) {
        if (verifier == null) { // a broker without users never loads the JDK's cryptography
            verifier = new SignatureVerifier();
        }
        if (lastKey == null || secret != lastSecret) {
            lastKey = RequestSigner.keyOf(secret);
            lastSecret = secret;
        }
        return verifier.matches(request, lastKey);
    }
}
