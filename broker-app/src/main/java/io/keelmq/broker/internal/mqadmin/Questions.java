package io.keelmq.broker.internal.mqadmin;

import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.network.Routes;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.util.Map;

/** Adds handlers that may block to a table of routes. Each gets a copy of its request, on the desk. */
public record Questions(Desk desk, Routes routes) {
    interface Question {
        Frame answer(Frame request) throws IOException;
    }

    Questions add(int code, Question question) {
        routes.add(code, request -> {
            var unused = request.smallBody(); // refuses one that is too large to be kept
            Frame copy = request.frame().toFrame();
            request.answerWhen(desk.submit(() -> question.answer(copy)), Weight.HEAVY, answer -> answer);
        });
        return this;
    }

    static Frame json(Map<String, Object> body) {
        return Frame.success().body(JsonBody.encode(body));
    }
}
