package io.keelmq.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.core.internal.security.RequestOrigin;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.message.internal.Host;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Base64;

/** Finds the user of an HTTP request from its Basic credentials, which are the user's name and secret. */
record BasicAuthentication(Authenticator users, Host peer) {
    static final String CHALLENGE = "Basic realm=\"KeelMQ\", charset=\"UTF-8\"";
    private static final String SCHEME = "Basic ";

    /** Throws {@link BrokerException}. */
    Principal principalOf(HttpHeaders headers, String path) {
        String header = headers.get(HttpHeaderNames.AUTHORIZATION);
        String[] pair = header == null ? new String[0] : decode(header).split(":", 2);
        return users.withSecret(
                pair.length == 0 ? null : pair[0], pair.length == 2 ? pair[1] : "", new RequestOrigin(peer, path));
    }

    private static String decode(String header) {
        try {
            return header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                    ? new String(
                            Base64.getDecoder()
                                    .decode(header.substring(SCHEME.length()).strip()),
                            UTF_8)
                    : "";
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }
}
