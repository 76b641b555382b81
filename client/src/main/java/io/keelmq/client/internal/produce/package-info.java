/** The producer: batching, retries, transactions, and request and reply. */
@NullMarked
package io.keelmq.client.internal.produce;

import org.jspecify.annotations.NullMarked;
