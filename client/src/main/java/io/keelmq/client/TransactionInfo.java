package io.keelmq.client;

import java.time.Instant;

/**
 * Describes a transactional message that has been neither committed nor rolled back.
 *
 * @param id the message's id
 * @param topic the topic that the message enters if it is committed
 * @param producerGroup the group whose {@link TransactionChecker} the broker asks
 * @param broker the name of the broker that holds the message
 * @param bornTime when the producer sent the message
 * @param checks how many times the broker has asked a checker
 * @param givenUp whether the broker has stopped asking, so that an operator must decide
 */
public record TransactionInfo(
        String id, String topic, String producerGroup, String broker, Instant bornTime, int checks, boolean givenUp) {}
