package io.keelmq.core.internal.security;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.Principal;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns a client's credentials into a {@link Principal}. It is a front end's only source of one, and every service of the
 * core needs one. Thread-safe.
 */
public final class Authenticator {
    private final @Nullable Accounts accounts;

    Authenticator(@Nullable Accounts accounts) {
        this.accounts = accounts;
    }

    public boolean hasUsers() {
        return accounts != null;
    }

    /** The principal of every client of a broker without users. Null if clients must authenticate. */
    public @Nullable Principal anonymous() {
        return accounts == null ? UnrestrictedPrincipal.INSTANCE : null;
    }

    /**
     * Authenticates a client that proves that it knows the secret, as with a signature. Its connection is closed if the
     * user later loses a right. Throws {@link BrokerException}.
     *
     * @param name null if the request names no user
     * @param isProofOf tells whether the request was made with the given secret
     */
    public Principal withProof(
            @Nullable String name, Predicate<String> isProofOf, RequestOrigin origin, ClientConnection connection) {
        if (accounts == null) {
            return UnrestrictedPrincipal.INSTANCE;
        }
        AuthenticatedUser user = accounts.authenticate(
                name, account -> isProofOf.test(account.user().secret()), origin);
        user.account().addConnection(connection);
        return user;
    }

    /** Authenticates a single request that carries the secret itself. Throws {@link BrokerException}. */
    public Principal withSecret(@Nullable String name, String secret, RequestOrigin origin) {
        if (accounts == null) {
            return UnrestrictedPrincipal.INSTANCE;
        }
        if (name == null) { // not audited, because a browser always tries without credentials first
            throw new BrokerException(Status.NOT_AUTHENTICATED, "this broker needs a user and its secret");
        }
        return accounts.authenticate(name, account -> account.hasSecret(secret), origin);
    }
}
