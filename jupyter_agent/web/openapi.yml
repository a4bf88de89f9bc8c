openapi: 3.1.0
info:
  title: Jupyter Agent
  version: "1"
  description: Sessions, turns, approvals and events of the agents in a Jupyter server.
servers:
  - url: "{base_url}api/agent"
    variables:
      base_url: { default: / }
security:
  - token: []
paths:
  /status:
    get:
      summary: Whether agents can run here, and if not, why
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema:
                properties:
                  version: { type: string }
                  root: { type: string }
                  ready: { type: boolean }
                  problem: { type: [string, "null"] }
                  seq: { type: integer, description: The last event's number }
                  sessions: { type: integer }
                  approvals: { type: integer, description: How many requests are pending }
        4XX: &error { $ref: "#/components/responses/Error" }
  /runtimes:
    get:
      summary: The installed runtimes
      responses:
        "200":
          description: Each runtime, and the one that a new session would get
          content:
            application/json:
              schema:
                properties:
                  default: { type: [string, "null"] }
                  runtimes: { type: array, items: { $ref: "#/components/schemas/Runtime" } }
        4XX: *error
  /commands:
    get:
      summary: The slash commands
      responses:
        "200":
          description: The commands
          content:
            application/json:
              schema:
                properties:
                  commands:
                    type: array
                    items:
                      properties:
                        name: { type: string }
                        usage: { type: string }
                        help: { type: string }
        4XX: *error
  /openapi.yml:
    get:
      summary: This file
      responses:
        "200": { description: This file, content: { application/yaml: {} } }
        4XX: *error
  /sessions:
    get:
      summary: List sessions, the latest used first
      parameters:
        - { name: notebook, in: query, schema: { type: string } }
      responses:
        "200":
          description: The sessions
          content:
            application/json:
              schema:
                properties:
                  sessions: { type: array, items: { $ref: "#/components/schemas/Session" } }
        4XX: *error
    post:
      summary: Create a session, and its notebook if that does not exist
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                notebook: { type: [string, "null"], description: A path from the server's root }
                runtime: &setting { type: [string, "null"], maxLength: 200 }
                model: *setting
                name: *setting
                mode: &mode { enum: [ask, accept-edits, plan, auto, null] }
      responses:
        "201": &session
          description: The session
          content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
        4XX: *error
  /sessions/{id}:
    parameters: &id
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      summary: Get a session
      responses: { "200": *session, 4XX: *error }
    patch:
      summary: Change a session. A mode holds from the next step, a model from the next turn.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: { runtime: *setting, model: *setting, name: *setting, mode: *mode }
      responses: { "200": *session, 4XX: *error }
    delete:
      summary: Stop a session and delete its log. The notebook stays.
      responses: { "204": { description: Deleted }, 4XX: *error }
  /sessions/{id}/messages:
    parameters: *id
    post:
      summary: Queue a prompt or a slash command
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: { type: string, minLength: 1, description: Up to 1 MB }
                origin: { enum: [rest, cli, card], default: rest }
      responses:
        "202": &turn
          description: The turn
          content: { application/json: { schema: { $ref: "#/components/schemas/Turn" } } }
        4XX: *error
  /sessions/{id}/interrupt:
    parameters: *id
    post:
      summary: Stop the turn, its cell and all queued turns, and answer once they have stopped
      responses: { "200": *session, 4XX: *error }
  /sessions/{id}/prepare:
    parameters: *id
    post:
      summary: Start the runtime ahead of a message
      responses: { "202": { description: Starting }, 4XX: *error }
  /sessions/{id}/turns:
    parameters: *id
    get:
      summary: List a session's turns, oldest first
      responses:
        "200":
          description: The turns
          content:
            application/json:
              schema:
                properties:
                  turns: &turns { type: array, items: { $ref: "#/components/schemas/Turn" } }
        4XX: *error
  /sessions/{id}/events:
    parameters: *id
    get:
      summary: Read up to 1,000 events, or wait for one
      parameters:
        - &after { name: after, in: query, schema: { type: integer, minimum: 0 } }
        - { name: wait, in: query, schema: { type: number, minimum: 0, maximum: 600 } }
        - { name: turn, in: query, schema: { type: string } }
      responses:
        "200":
          description: The events
          content:
            application/json:
              schema:
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  more: { type: boolean }
        4XX: *error
  /sessions/{id}/export:
    parameters: *id
    get:
      summary: The whole session
      parameters:
        - { name: format, in: query, schema: { enum: [markdown, json], default: markdown } }
      responses:
        "200":
          description: Markdown, or the session and all its events
          content: { text/markdown: {}, application/json: {} }
        4XX: *error
  /events:
    get:
      summary: Follow all sessions' events, from now on unless a number is given
      parameters:
        - *after
        - &of_session { name: session, in: query, schema: { type: string } }
        - { name: Last-Event-ID, in: header, schema: { type: integer, minimum: 0 } }
      responses:
        "200": { description: Server-sent events, content: { text/event-stream: {} } }
        4XX: *error
  /ws:
    get:
      summary: A page's WebSocket
      parameters:
        - *after
        - { name: tab, in: query, schema: { type: string } }
      responses: { "101": { description: Switching protocols }, 4XX: { description: Refused } }
  /approvals:
    get:
      summary: List requests, oldest first
      parameters:
        - { name: status, in: query, schema: { enum: [pending, approved, denied, cancelled] } }
        - *of_session
      responses:
        "200":
          description: The requests
          content:
            application/json:
              schema:
                properties:
                  approvals: { type: array, items: { $ref: "#/components/schemas/Approval" } }
        4XX: *error
  /approvals/{id}:
    parameters: *id
    get:
      summary: Get a request
      responses:
        "200": &approval
          description: The request
          content: { application/json: { schema: { $ref: "#/components/schemas/Approval" } } }
        4XX: *error
    post:
      summary: Answer a request. A second answer gets 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [decision]
              properties:
                decision: { enum: [approve, deny] }
                note: { type: [string, "null"], maxLength: 16000 }
                rest_of_turn: { type: boolean, default: false }
      responses: { "200": *approval, 4XX: *error }
  /prompts:
    get:
      summary: The latest turns of a %%agent cell, or why its prompt was not sent
      parameters:
        - { name: notebook, in: query, required: true, schema: { type: string } }
        - { name: cell, in: query, required: true, schema: { type: string } }
        - { name: hash, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: The turns
          content:
            application/json:
              schema:
                properties: { turns: *turns, problem: { type: [string, "null"] } }
        4XX: *error
    post:
      summary: Send a %%agent cell's prompt, answered or not, or a reply to it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [notebook, cell]
              properties:
                notebook: { type: string }
                cell: { type: string }
                reply: { type: [string, "null"] }
      responses: { "202": *turn, 4XX: *error }
  /prompts/prepare:
    post:
      summary: Start the runtime of a prompt that is being typed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [notebook]
              properties: { notebook: { type: string } }
      responses: { "202": { description: Starting }, 4XX: *error }
  /tour:
    post:
      summary: Copy the recorded tour under the root
      responses:
        "200":
          description: The copy's path
          content: { application/json: { schema: { properties: { notebook: { type: string } } } } }
        4XX: *error
  /documents/{path}:
    parameters:
      - { name: path, in: path, required: true, schema: { type: string } }
    get:
      summary: For the lab extension. Load a notebook, or pull its change since a version.
      parameters:
        - { name: since, in: query, schema: { type: string } }
      responses: { "200": { description: The notebook or the change }, 4XX: *error }
    put:
      summary: For the lab extension. Save all of a notebook that is not live.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [base, content]
              properties: { base: { type: string }, content: { type: object } }
      responses: { "200": { description: The new version and model }, 4XX: *error }
    patch:
      summary: For the lab extension. Send a tab's changes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [base, tab, intent]
              properties:
                base: { type: string }
                tab: { type: string }
                intent: { enum: [draft, commit, save] }
                order: { type: array, items: { type: string }, uniqueItems: true }
                cells: { type: array, items: { type: object, required: [id] } }
                metadata: { type: object }
      responses: { "200": { description: The change since `base` }, 4XX: *error }
components:
  securitySchemes:
    token:
      type: apiKey
      in: header
      name: Authorization
      description: "`token` and Jupyter's token, or any other login that the server accepts"
  responses:
    Error:
      description: What was wrong. 423 means that agents cannot run on this server.
      content:
        application/json:
          schema: { required: [message], properties: { message: { type: string } } }
  schemas:
    Runtime:
      type: object
      properties:
        name: { type: string }
        ready: { type: boolean }
        model: { type: [string, "null"] }
        provider: { type: string, description: Who would get the notebook's contents }
        problem: { type: string }
        guessed: { type: boolean, description: Several providers were ready }
        recording: { type: boolean }
    Session:
      type: object
      properties:
        id: { type: string }
        name: { type: string }
        notebook: { type: [string, "null"] }
        runtime: { type: [string, "null"] }
        model: { type: [string, "null"] }
        mode: { enum: [ask, accept-edits, plan, auto] }
        status: { enum: [idle, working, waiting, limited, failed] }
        queued: { type: integer }
        created_at: &time { type: string, format: date-time }
        updated_at: *time
    Turn:
      type: object
      properties:
        id: { type: string }
        session: { type: string }
        thread: { type: string, description: "The turn that this one follows up, or its own id" }
        origin: { enum: [rest, cli, magic, card, approval] }
        text: { type: string }
        status: { enum: [queued, running, done, error, interrupted, limited] }
        answer: { type: string }
        error: { type: [string, "null"] }
        created_at: *time
    Approval:
      type: object
      properties:
        id: { type: string }
        session: { type: string }
        turn: { type: string }
        call: { type: [string, "null"] }
        kind: { enum: [tool, provider, steps] }
        tool: { type: [string, "null"] }
        effect: { enum: [read, edit, run] }
        title: { type: string }
        code: { type: string, description: All that will run or be written }
        language: { type: string }
        before: { type: [string, "null"], description: The text that `code` replaces }
        notebook: { type: [string, "null"] }
        cells: { type: array, items: { type: string } }
        path: { type: [string, "null"] }
        caution: { type: string, description: Why this asks in every mode }
        status: { enum: [pending, approved, denied, cancelled] }
        rest_of_turn: { type: boolean }
        note: { type: [string, "null"] }
        by: { type: [string, "null"] }
        created_at: *time
        decided_at: { type: [string, "null"], format: date-time }
    Event:
      type: object
      description: Each type adds its own fields.
      required: [seq, type, session, turn, time]
      properties:
        seq: { type: integer }
        type:
          enum:
            - session.created
            - session.updated
            - session.deleted
            - turn.queued
            - turn.started
            - text
            - tool.started
            - tool.finished
            - approval.requested
            - approval.decided
            - usage
            - notice
            - turn.finished
        session: { type: string }
        turn: { type: [string, "null"] }
        time: *time
