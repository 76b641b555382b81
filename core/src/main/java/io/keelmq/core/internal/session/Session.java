package io.keelmq.core.internal.session;

/**
 * Pairs a user with the connection that its requests arrive on. A front end passes one with each call that the core ties
 * to a connection, and may reuse it for as long as the user stays the same.
 */
public record Session(Principal principal, ClientConnection connection) {
    public NameRule nameRule() {
        return connection.nameRule();
    }
}
