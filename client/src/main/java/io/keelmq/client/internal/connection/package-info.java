/** Requests and their answers, over connections that come and go. */
@NullMarked
package io.keelmq.client.internal.connection;

import org.jspecify.annotations.NullMarked;
