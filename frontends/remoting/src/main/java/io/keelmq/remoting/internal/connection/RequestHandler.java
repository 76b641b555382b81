package io.keelmq.remoting.internal.connection;

/**
 * Decodes a request, calls the core and encodes the result. It runs on the connection's event loop and never blocks. An
 * exception that it throws becomes the response.
 */
public interface RequestHandler {
    void handle(Request request);
}
