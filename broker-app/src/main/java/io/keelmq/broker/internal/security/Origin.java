package io.keelmq.broker.internal.security;

import io.keelmq.message.internal.Host;

/** Where a request came from, and what it is: the code of a frame, or the path of an HTTP request. */
public record Origin(Host peer, int code, String path) {
    public static Origin ofHttp(Host peer, String path) {
        return new Origin(peer, 0, path);
    }

    String request() {
        return path.isEmpty() ? RequestNames.of(code) : path;
    }
}
