"""What the window's headings, symbols and words mean, for someone who is new to reinforcement learning.

A key lists the spellings of one term, set off by " / ". `glossary.py` adds what each agent says of itself.
"""

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "Δ": "capital delta", "ε": "epsilon", "θ": "theta",
    "κ": "kappa", "λ": "lambda", "π": "pi", "Σ": "sigma", "τ": "tau",
}  # fmt: skip

# Wherever they stand, in exactly this spelling.
SYMBOLS = {
    "s": "The state: where the agent is when it acts. In a maze, that is a cell.",
    "s′": "The next state, said “s prime”: where the action led.",
    "a": "The action that the agent takes, such as up or left.",
    "a′": "The next action, said “a prime”: the one that the agent takes from the next state.",
    "r": "The reward: the number that the world paid for this step. The agent seeks as much of it as it can get.",
    "Q": "Q(s,a) is the agent's guess at all the reward to come, if it takes action a in state s. Higher is better.",
    "V": "V(s) is the agent's guess at all the reward to come, from state s onward. Higher is better.",
    "Q*": "The exact value of each action, if the agent plays perfectly afterwards.",
    "V*": "The exact value of each state, if the agent plays perfectly from there.",
    "Q₁ / Q₂ / Q1 / Q2": "One of two separate tables of guesses at the reward to come. Each step teaches just one.",
    "A is Q1 / A is Q2": "The coin picked this table to learn from this step. The other gives a second opinion.",
    "Qold / Vold": "The same value as it was one step ago, when the agent looked ahead to it.",
    "E": "The eligibility trace: a fading memory of where the agent has just been. The larger a trace, the more of "
    "this step's lesson goes to that place.",
    "EH": "The actor's trace: a fading memory of its recent choices, which says whose preferences an error moves.",
    "G": "The return: the rewards that followed a step, added up, with later ones counting for less.",
    "Gₙ": "The n-step return: the next n rewards, plus the agent's guess at the rest. Later ones count for less.",
    "δ": "The error, or surprise: how much better (+) or worse (−) things went than the agent had guessed.",
    "|δ|": "The size of the surprise δ, whether it was good or bad.",
    "Δ": "The largest change of any value in one sweep through the states. Near 0, the values have settled.",
    "α": "The step size: the share of each surprise by which a guess is corrected.",
    "γ": "The discount: what a reward one step later is worth now.",
    "γᵏ / γⁿ": "The discount γ, multiplied in once for each step of waiting: the later a reward, the less it counts.",
    "(γλ)ᵏ": "What is left of a trace after k steps: it starts at 1, and each step multiplies it by γ × λ.",
    "(1−λ)λⁿ⁻¹": "The share of the n-step return in the blend. Each further step ahead counts λ times as much.",
    "ε": "The chance of trying a random action in place of the one that looks best.",
    "λ": "How slowly traces fade: at 0 only the last step learns from a surprise, and near 1 the whole path does.",
    "π": "The policy: the agent's way of choosing. π(a|s) is the chance that it takes action a in state s.",
    "τ": "How many real steps have passed since this action was last tried in this state.",
    "n": "A number of steps to look ahead.",
    "N": "How many times the agent has taken this action in this state.",
    "Σ": "A sum: work out what follows for each case, and add the results up.",
    "←": "“Becomes”: work out the right side, and store it in what is named on the left.",
    "−=": "“Goes down by”: take the right side away from what is named on the left.",
    "·": "Times: multiply the two sides.",
    ",·) / (·|s)": "The dot stands for every action in turn.",
    "[b = a]": "1 for the action that was taken, and 0 for every other.",
    "√": "The square root.",
    "±": "Noise: the reward varies at random around the first number, typically by the second.",
    "≈0": "Not exactly 0, but so small that it is only the computer's rounding.",
    "▸": "The agent that the sliders and the explanation follow. Click the other's name to follow that one.",
    "ln": "The natural logarithm, which grows ever more slowly as its number grows.",
    "exp": "e (about 2.718) to this power. It is always above 0, so it can be turned into a chance.",
    "max": "The largest: the value of the action that looks best.",
    "argmax": "The action that has the largest value, rather than that value itself.",
    "Beta": "A curve that says how plausible each chance of winning is. It narrows as wins and losses come in.",
    "RMS": "Root mean square: the typical distance between the agent's guesses and the exact values. 0 is perfect.",
}

# Only for an agent whose pseudocode has them, since elsewhere they are names or plain words.
OWN_SYMBOLS = {
    "A": "Whichever of the two tables the coin picked to learn from this step.",
    "B": "The table that the coin did not pick. It gives a second opinion on the action that A likes best.",
    "H": "A preference: the higher it is beside the others, the more often that action is chosen.",
    "I": "How much this step counts for the actor. It is 1 when an episode starts, and shrinks by γ on each step.",
    "R": "The remembered reward, plus a bonus for not having tried this action lately.",
    "b": "Each action in turn, whether or not it was the one taken.",
    "p": "The chance of one outcome of an action.",
    "t": "The number of this pull, counted from the start.",
    "v": "What the next state is worth on average, over the actions that the agent might take there.",
}

# Wherever they stand, with or without a capital.
WORDS = {
    "agent": "The learner: the face that moves about. It chooses actions, and learns from the rewards.",
    "state / states": "A situation that the agent can be in. In a maze it is a cell, named (row, column) from 0.",
    "cell": "One square of the map, which is one state. It is named (row, column), from 0 at the top left.",
    "action / actions": "One of the things that the agent can do in a state, such as going up.",
    "pair / pairs": "A state together with one action in it, such as “in the corner, go right”. Each has a value.",
    "reward / rewards": "The number that the world pays for a step. The agent seeks as much of it as it can get.",
    "value / values": "A guess at all the reward to come, with later rewards counting for less.",
    "return / returns": "The rewards that followed a step, added up, with later ones counting for less.",
    "λ-return": "A blend of looking 1, 2, 3 and more steps ahead. The larger λ, the more the long looks count.",
    "episode / episodes": "One attempt, from the start to an ending such as a goal. What was learned is kept.",
    "step / steps": "One turn: the agent acts, sees the reward and the next state, and learns.",
    "start": "Where each episode begins.",
    "goal": "A good ending. Reaching it finishes the episode.",
    "trap / hole": "An ending to avoid. Falling into it finishes the episode.",
    "terminal": "The episode ends there, so no more reward can follow.",
    "cut off": "Stopped for taking too many steps, before it reached an ending.",
    "observe": "See what the world answers: the reward, and where the action led.",
    "policy": "A way of choosing: for each state, the chance of taking each action. Arrows show its likeliest ones.",
    "greedy / exploited": "Taking the action that looks best so far. In a picture, the arrows point that way.",
    "explore / explored / exploring": "Trying an action by chance, in case it is better than it looks.",
    "ε-greedy / ε coin": "Usually take the action that looks best, but with chance ε take one at random.",
    "softmax": "Choosing by chance, with better-looking actions chosen more often.",
    "tie / ties / tied": "Two or more actions look equally good.",
    "driven": "You chose this action, and the agent learned from it.",
    "trace / traces": "A fading memory of where the agent has just been, drawn as footprints. The stronger a trace, "
    "the more that place learns from what happens now.",
    "mark": "Leave a trace on the move just made, so that it shares in the surprises that follow.",
    "accumulating": "Each visit adds 1 to the trace, so a place that is visited often can pass 1.",
    "replacing / replacing-keep": "Each visit sets the trace back to 1, however large it was.",
    "error / errors": "A surprise: how much better or worse things went than the agent had guessed.",
    "update / updates": "A correction of one value, toward what the agent has just seen.",
    "visit / visits / visited": "One time that the agent was in a state and acted there.",
    "pending / remember / remembered": "Steps that the agent has taken and keeps in mind, to learn from later.",
    "model": "The agent's memory of what each action did: where it led, and what it paid.",
    "imagined": "Replayed from the agent's memory, without moving. It learns from these as from real steps.",
    "queue / queued": "The remembered steps that wait to be replayed, with the most surprising first.",
    "priority": "How large a surprise this step would give. The largest is replayed first.",
    "preference / preferences": "How much the agent favours an action. Only the differences between actions matter.",
    "sweep / sweeps": "One pass through all the states, working out each one's value again.",
    "backing up / backup": "Working out a state's value from the rewards and values that can follow it.",
    "gain / gains": "How much more a state would be worth if it switched to its best action.",
    "mean": "The average.",
    "exact": "The right answer, worked out from the world's rules. The agent is never told it.",
    "not optimal": "A ring marks each state where the action that looks best is not really the best.",
    "wind": "The wind pushes the agent this many cells along its column, on top of its own move.",
    "weight": "How much this return counts in the blend. The weights add up to 1.",
    "moved": "How far a value changed between being looked ahead to and being left.",
    "solid box / box": "The outlined entry belongs to the move that the agent has just made.",
    "dashed": "The entry with a dashed outline belongs to the move that the agent will make next.",
    "small: this step's change": "Small type in a cell shows how much this step added to it, or took away.",
    "numbers: best value": "The cells are too small for a number for each action, so each shows only its highest.",
    "bar: smallest / marks: ties": "The bar rises to the smallest of the best actions. Marks show others as good.",
    "the policy's": "What the given policy is likeliest to do in each state.",
}

# Only as a whole text: the name of a tab, a column, a chart or a control.
HEADINGS = {
    "World": "The task: the places to be in, the actions, and the rewards. The agent has to find out how it works.",
    "Agent": "The method of learning. Try another in the same world, and compare.",
    "S": "The start: where each episode begins.",
    "Take": "Choose the agent's next action yourself. It learns from your move as from its own.",
    "Learning curve": "How well the agent has done as the run goes on.",
    "True values": "The agent's guesses beside the right answers, which are worked out from the world's rules.",
    "Value": "How one value has changed over the run. Click a number in the picture or a table to choose it.",
    "Error": "How far the agent's guesses are from the right answers, over the run. Lower is better.",
    "This step": "What just happened, and the agent's rule line by line, with this step's numbers beside it.",
    "Updates": "Everything that this step changed, with the numbers before and after.",
    "Why?": "Every step that changed one value. Click a number in the picture or a table to choose it.",
    "Breakpoints": "Events at which the run stops by itself, such as entering a cell. Press B to add one.",
    "The forward view": "One visit seen two ways: by the rewards that followed it, and by the errors sent back to it.",
    "Steps per episode": "How many steps each attempt took. It usually falls as the agent learns the way.",
    "Return per episode": "The total reward of each attempt. It rises as the agent learns.",
    "Steps, averaged": "How many steps an attempt took, averaged over neighbouring episodes.",
    "Return, averaged": "The total reward of an attempt, averaged over neighbouring episodes.",
    "Largest change in a sweep": "The most that any value moved in each pass through the states. Near 0, it is done.",
    "V against the true values / V against the true values, lowest first": "The agent's guess for each state beside "
    "the right answer. They draw together as it learns.",
    "true / true, for the second": "The right answer, worked out from the world's rules. The agent is never told it.",
    "estimate": "The agent's guess so far.",
    "nothing yet": "The chart gets its first point when an episode or a sweep ends.",
    "empty": "No remembered step is surprising enough to be replayed.",
    "after decay / after": "The numbers as this step left them. Traces have faded since the update used them.",
    "as used / used": "The traces as this step's update used them, before they faded. Click to switch.",
    "before / Q before / V before / H before": "The value before this step's update.",
    "Q after / V after / H after": "The value after this step's update.",
    "change": "How much the update added to the value, or took away.",
    "unchanged": "The update left this value as it was.",
    "then corrected": "A second, small change, which makes up for values that moved during the episode.",
    "α·δ·E": "The change: step size × surprise × trace. All share one surprise, and the trace sets each one's part.",
    "term, δ": "A part of the return, or on an update's row the surprise δ.",
    "on the move": "The move that the agent was making when this value changed. With traces, it can be far away.",
    "n": "How many steps ahead of the visit this row looks.",
    "reached": "Where the agent was after that many steps.",
    "α × both": "Step size × error × trace: what that later step gave to this visit.",
    "Forward: the returns ahead of it": "Looking ahead from the visit: what followed it, over 1, 2, 3 and more steps.",
    "Backward: errors that reached it": "Each later surprise, and how much of it the trace sent back to the visit.",
    "Backward: as a sum of errors": "The same change, rewritten as the surprises of the steps that followed.",
    "↑ / ↓ / → / ← / ↗ / ↖ / ↘ / ↙": "The action of moving this way.",
}

# Texts with numbers in them, as regular expressions.
PATTERNS = {
    r"^(max )?\w+ − exact  −\S+$": "The key to the colours: blue where the agent's guess is too high, and orange where "
    "it is too low.",
    r"^(max )?\w+  −\S+$": "The key to the colours: blue where the agent expects reward, and orange where it expects a "
    "loss. The stronger the colour, the more.",
    r"^[↑↓]\d+$": WORDS["wind"],
    r"[\d.]+%": "The chance that the action has this outcome.",
    r"[↑↓→←↗↖↘↙]:": "The action of moving this way. Its value follows.",
    r"^\S+ steps?/s$|^flat out$": "How fast Play runs. The speed makes no difference to what is learned.",
    r"^in all\b": "All that the later steps gave to this visit, added up.",
    r"^the other [\d,]+": "The rows that there is no room for, added together.",
}

# With slot machines, these come before the rest.
BANDIT_TERMS = {
    "a": "The arm that is pulled.",
    "r": "The reward: what this pull paid.",
    "Q": "Q(a) is the agent's guess at what arm a pays on average.",
    "n": "How many times this arm has been pulled.",
    "N": "How many pulls there have been, of all the arms together.",
    "π / pi": "The chance of pulling each arm.",
}
BANDIT_WORDS = {
    "arm / arms": "One slot machine. Each pays differently, and the agent can find out how only by pulling it.",
    "pull / pulls": "A pull is one try of one arm. The more pulls an arm has had, the surer the agent is of it.",
    "mean": "What an arm has paid on average so far: the agent's guess at how good it is.",
    "wins": "What this arm has paid in all. On a slot machine, that is the number of pulls that paid 1.",
    "losses": "How many pulls of this arm paid nothing.",
    "pretend pull": "Each arm starts as if it had won once, so that an untried arm looks worth trying.",
    "regret": "The reward lost so far by not always pulling the best arm. It slows once the agent finds that arm.",
    "bonus": "An extra for arms that have had few pulls, so that they get another chance.",
    "score": "The number by which the arms were ranked for this pull. The highest is pulled.",
    "belief": "How plausible the agent finds each chance of winning. It narrows as the arm is pulled.",
    "draw / its draw": "A pick made by chance, in which the likelier choices come up more often.",
    "baseline": "The reward that counts as ordinary. An arm gains favour if it pays more, and loses it if less.",
    "size": "The step size: the share of the gap between reward and guess by which the guess moves.",
    "step": "How far this pull moves the preferences.",
    "chance": "How likely an arm is to be pulled.",
    "star: it paid": "A star appears on the arm that was just pulled, if it won.",
    "true chance / true mean": "What the arm really pays on average. The agent is never told it.",
}

# A picture's icons, by name: a title and a meaning. Arrows and footprints are left to the key, as most cells have them.
ICONS = {
    "agent": ("The agent", "It chooses the actions, and seeks as much reward as it can get."),
    "goal": ("A goal", "A good ending: the agent is paid for reaching it, and starts again."),
    "trap": ("A trap", "A bad ending: the agent loses reward here, and starts again."),
    "hole": ("A hole", "An ending that pays nothing: the agent starts again."),
    "cliff": ("A cliff", "A fall costs reward, and sends the agent back to the start. The episode goes on."),
}

# What a command's button does, by the command's name.
BUTTON_TIPS = {
    "settings": "Change how the agent learns, or the seed of its random choices.",
    "drive": "Steer the agent yourself, in place of its own choices. It learns from your moves.",
    "goal": "Run flat out, and stop at the next goal, reward or end.",
    "train": "Run many episodes flat out. It asks how many.",
    "reset": "Start again, with nothing learned.",
    "episode back": "Go back by one episode.",
    "back": "Go back one step, to before what it taught.",
    "play": "Let the agent go on by itself, or pause it.",
    "step": "Take one step, and show what was learned from it.",
    "episode": "Run to the end of this episode.",
    "line": "Run the next line of the algorithm, inside this step.",
    "line back": "Go back one line of the algorithm.",
    "breakpoint": "Choose something that will stop the run when it happens.",
    "reverse": "Rewind to the last step that met a breakpoint.",
    "clear breakpoints": "Remove every breakpoint from the list.",
    "earlier visit": "Look forward from an earlier step of this episode.",
    "later visit": "Look forward from a later step of this episode.",
    "forward view": "Close the forward view.",
    "edit": "Put the tools away, and keep the map.",
    "undo": "Take back the last change to the map.",
    "rules": "Set the map's size, moves and rewards.",
    "change": "Make the map change by itself, at a step that you choose.",
    "random maze": "Replace the map with a random maze.",
}

# Said after a setting's own help, by the setting's name.
MORE_ON_SETTINGS = {
    "alpha": "Small is slow and steady, and large is quick and jumpy.",
    "gamma": "At 0 only the next reward counts, and near 1 distant ones count almost fully.",
    "epsilon": "Without some, the agent may never find a better way.",
    "lambda": "At 0 only the last step learns from a surprise, and near 1 the whole path does.",
    "policy": "A policy is a way of choosing: π(a|s) is the chance of action a in state s.",
}

# For a table, by its role and what it has an entry for.
ROLES = {
    "values": "The agent's guess at the reward to come, for each {each}. Blue is above 0, and orange below.",
    "counts": "A count that the agent keeps for each {each}.",
    "traces": "A fading memory of each {each} that the agent has just been through. The larger a trace, the more of "
    "this step's surprise goes to its value.",
    "model": "The agent's memory of what each action did: the state s′ that it led to, and the reward r. It replays "
    "these to learn without moving.",
    "pending": "Steps that the agent has taken, but has yet to learn from. It waits to see what follows them.",
    "queue": "Remembered steps that wait to be replayed, with the most surprising first.",
    "policy": "The agent's way of choosing: the chance of each action in each state. A state's chances add up to 1.",
}
