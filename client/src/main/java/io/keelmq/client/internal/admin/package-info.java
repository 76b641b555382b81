/** Sends the admin requests for topics, consumer groups, transactions, timers and message lookups. */
@NullMarked
package io.keelmq.client.internal.admin;

import org.jspecify.annotations.NullMarked;
