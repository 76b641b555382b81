package io.keelmq.broker.internal.security;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Gate;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.RequestSigner;
import io.keelmq.protocol.internal.frame.SignatureVerifier;

/** Lets through the signed requests of users that have what {@link Needs} asks. One event loop. */
final class SignatureGate implements Gate {
    private final Accounts accounts;
    private final SignatureVerifier signatures = new SignatureVerifier();

    SignatureGate(Accounts accounts) {
        this.accounts = accounts;
    }

    @Override
    public Caller identify(Request request) {
        FrameView frame = request.frame();
        Permit permit = accounts.admit(
                frame.find(RequestSigner.USER),
                account -> signatures.matches(frame, account.key()),
                new Origin(request.connection().peer(), frame.code(), ""));
        permit.account().signedInOn(request.connection());
        return permit;
    }

    @Override
    public void authorize(Request request) {
        Needs.of(request.frame().code()).check(request.caller(), request);
    }
}
