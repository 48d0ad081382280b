"""The optional extras in the real libraries, against the scripted model."""

import asyncio
import json

import pytest

pytest.importorskip("agents", reason="needs the extra openai-agents; `make e2e` installs it")
pytest.importorskip("langchain_core", reason="needs the extra langchain; `make e2e` installs it")

from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool
from agents.memory import Session
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.runnables.history import RunnableWithMessageHistory
from openai import AsyncOpenAI, OpenAI
from scripted_model import Step

from everlog import Memory
from everlog.integrations.langchain import EverlogChatMessageHistory, EverlogRetriever
from everlog.integrations.openai_agents import EverlogSession


@pytest.fixture
def alice(rig):
    with Memory(rig.home) as app:
        yield app.for_user("alice")


@function_tool
def weather(city: str) -> str:
    """The weather in a city."""
    return f"drizzle in {city}"


def test_an_agents_session_carries_turns_and_tool_calls_to_the_next_run(rig, alice):
    rig.model.replies += [Step(tool="weather", args={"city": "Oslo"}), Step("Take an umbrella.")]
    client = AsyncOpenAI(base_url=f"{rig.model.url}/v1", api_key="dummy")
    agent = Agent("helper", model=OpenAIChatCompletionsModel("scripted", client), tools=[weather])
    untraced = RunConfig(tracing_disabled=True)

    async def talk():
        session = EverlogSession("trip", alice)
        assert isinstance(session, Session)
        first = await Runner.run(agent, "What do I pack?", session=session, run_config=untraced)
        assert await session.get_items() == first.to_input_list()
        session = EverlogSession("trip", alice)
        await Runner.run(agent, "Anything else?", session=session, run_config=untraced)
        assert (await session.pop_item())["role"] == "assistant"
        assert await session.get_items(1) == [{"role": "user", "content": "Anything else?"}]
        await session.clear_session()
        assert (await session.get_items(), await session.pop_item()) == ([], None)

    asyncio.run(talk())
    sent = rig.model.requests[-1]["messages"]
    assert [one["role"] for one in sent] == ["user", "assistant", "tool", "assistant", "user"]
    assert sent[2]["content"] == "drizzle in Oslo"
    assert "Take an umbrella." in alice.context("the umbrella?", session="later").text


def test_the_openai_library_calls_the_tools_and_its_messages_are_stored(rig, alice):
    alice.add("The spare key is under the blue pot.", session="garden")
    rig.model.replies.append(Step(tool="recall", args={"query": "spare key"}))
    client, tools = OpenAI(base_url=f"{rig.model.url}/v1", api_key="dummy"), alice.tools()
    asked = {"role": "user", "content": "Where is the key?"}
    reply = client.chat.completions.create(model="m", messages=[asked], tools=tools)
    message = reply.choices[0].message
    (call,) = message.tool_calls
    assert "under the blue pot" in tools.call(call.function.name, call.function.arguments)
    assert [record.type for record in alice.add([asked, message])] == ["text", "action"]
    assert rig.model.requests[-1]["tools"] == json.loads(json.dumps(tools))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_langchain_history_reaches_the_next_call_and_the_retriever(alice):
    seen = []
    prompt = ChatPromptTemplate([("placeholder", "{history}"), ("human", "{input}")])
    spy = RunnableLambda(lambda value: seen.append(value.to_messages()) or value)
    chain = RunnableWithMessageHistory(
        prompt | spy | FakeListChatModel(responses=["Noted.", "Rufus."]),
        lambda session_id: EverlogChatMessageHistory(session_id, alice),
        input_messages_key="input",
        history_messages_key="history",
    )
    for said in ("My dog is called Rufus.", "His name?"):
        chain.invoke({"input": said}, {"configurable": {"session_id": "pets"}})
    assert [one.content for one in seen[1]] == ["My dog is called Rufus.", "Noted.", "His name?"]

    history = EverlogChatMessageHistory("tools", alice)
    sent = [
        HumanMessage("Weather?"),
        AIMessage("", tool_calls=[{"name": "weather", "args": {"city": "Oslo"}, "id": "c1"}]),
        ToolMessage("drizzle", tool_call_id="c1"),
    ]
    history.add_messages(sent)
    assert history.messages == sent
    history.clear()
    assert history.messages == []

    alice.add("The dog sitter's password is Zk3q9XvT7bLw2RmN!x", session="pets")
    found = EverlogRetriever(memory=alice, k=2).invoke("what is my dog called")
    assert found[0].page_content == "My dog is called Rufus."
    assert found[0].metadata["session"] == "pets"
    assert "password is [masked]" in found[1].page_content
