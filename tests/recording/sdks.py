"""One tool conversation in each provider's own SDK, written as its documentation would have it.

Each takes its address and key from the environment, and returns the tool's arguments and the last reply.
"""

import json

QUESTION = "What is the weather in Oslo?"
RESULT = "Sleet, 3 degrees"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOL = {"name": "get_weather", "description": "Gets the weather in a city."}


def openai_chat(streamed, **options):
    import openai

    def ask(**more):
        request = {"model": "gpt-4o", "messages": messages, "tools": tools, **options, **more}
        if not streamed:
            return client.chat.completions.create(**request).choices[0].message
        with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
            return stream.get_final_completion().choices[0].message

    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
    messages = [{"role": "user", "content": QUESTION}]
    with openai.OpenAI(max_retries=0) as client:
        [call] = (reply := ask()).tool_calls
        messages += [reply, {"role": "tool", "tool_call_id": call.id, "content": RESULT}]
        return json.loads(call.function.arguments), ask().content


def openai_responses(streamed):
    import openai

    def ask(**request):
        request |= {"model": "gpt-4o", "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}]}
        if not streamed:
            return client.responses.create(**request)
        with client.responses.stream(**request) as stream:
            return stream.get_final_response()

    with openai.OpenAI(max_retries=0) as client:
        [call] = (reply := ask(input=QUESTION)).output
        result = {"type": "function_call_output", "call_id": call.call_id, "output": RESULT}
        return json.loads(call.arguments), ask(input=[result], previous_response_id=reply.id).output_text


def anthropic(streamed):
    import anthropic

    def ask():
        request = {"model": "claude-haiku-4-5", "max_tokens": 200, "messages": messages, "tools": tools}
        if not streamed:
            return client.messages.create(**request)
        with client.messages.stream(**request) as stream:
            return stream.get_final_message()

    tools, messages = [{**TOOL, "input_schema": SCHEMA}], [{"role": "user", "content": QUESTION}]
    with anthropic.Anthropic(max_retries=0) as client:
        [call] = (reply := ask()).content
        result = {"type": "tool_result", "tool_use_id": call.id, "content": RESULT}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
        return call.input, ask().content[0].text


def gemini(streamed):
    from google import genai

    def ask(message):
        return list(chat.send_message_stream(message)) if streamed else [chat.send_message(message)]

    with genai.Client() as client:
        tools = [{"function_declarations": [{**TOOL, "parameters": SCHEMA}]}]
        chat = client.chats.create(model="gemini-2.5-flash", config={"tools": tools})
        [call] = [call for chunk in ask(QUESTION) for call in chunk.function_calls or ()]
        result = genai.types.Part.from_function_response(name=call.name, response={"result": RESULT})
        return call.args, "".join(chunk.text or "" for chunk in ask(result))
