/** Manages a client's connections: sends requests, matches responses, reconnects, and classifies failures. */
@NullMarked
package io.keelmq.client.internal.connection;

import org.jspecify.annotations.NullMarked;
